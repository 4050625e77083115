cmake_minimum_required(VERSION 3.22)

# pyproject.toml states the version, for both languages.
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(llmsim VERSION ${version} LANGUAGES CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)

option(LLMSIM_PYTHON "Build the Python extension" OFF)
option(LLMSIM_PYTHON_IN_PLACE "Write the extension into python/llmsim/, for development" OFF)
option(LLMSIM_TESTS "Build the Catch2 tests" OFF)
option(LLMSIM_CUDA "Build llmsim-microbench, which needs the CUDA toolkit" OFF)
option(LLMSIM_WERROR "Treat compiler warnings as errors" OFF)
set(LLMSIM_SANITIZE "" CACHE STRING "address, thread or fuzzer; see cmake/sanitizers.cmake")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/dependencies.cmake)
include(cmake/compiler.cmake)
include(cmake/units.cmake)
if(LLMSIM_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

# The catalogue, as one generated source. The list of its files is an input too, so that a file
# that is removed or renamed also leaves the library.
file(GLOB_RECURSE catalogue CONFIGURE_DEPENDS hardware/*.yaml models/*.yaml scenarios/*.yaml
  studies/*.yaml)
file(CONFIGURE OUTPUT catalogue_files.txt CONTENT "@catalogue@" @ONLY)
set(embedded "${PROJECT_BINARY_DIR}/embedded_catalogue.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_catalogue.cmake"
  DEPENDS ${catalogue} "${PROJECT_BINARY_DIR}/catalogue_files.txt" cmake/embed_catalogue.cmake
  COMMENT "Embedding the catalogue"
  VERBATIM)

# The core is compiled once, for the shared library, the extension and the tests.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS libsim/*.cpp)
if(LLMSIM_SANITIZE)
  llmsim_keep_sanitized(core_sources)
endif()
add_library(llmsim_core OBJECT ${core_sources})
target_compile_features(llmsim_core PUBLIC cxx_std_20)
target_include_directories(llmsim_core PUBLIC include libsim)
target_link_libraries(llmsim_core PUBLIC llmsim_dependencies)
llmsim_compile_options(llmsim_core -O2)
llmsim_build_in_units(llmsim_core)
target_sources(llmsim_core PRIVATE "${embedded}")
if(LLMSIM_SANITIZE)
  llmsim_tune_sanitized(llmsim_core)
endif()

if(NOT SKBUILD)
  include(cmake/library.cmake)
endif()
if(LLMSIM_PYTHON)
  include(cmake/extension.cmake)
endif()
if(LLMSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(fuzz)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
if(LLMSIM_CUDA OR (LLMSIM_TESTS AND NOT LLMSIM_SANITIZE STREQUAL "thread"))
  add_subdirectory(microbench)
endif()
if(SKBUILD)
  # The wheel carries the microbenchmarks' sources, to be built where there is a GPU.
  set(archive "${PROJECT_BINARY_DIR}/microbench.zip")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E tar cf "${archive}" --format=zip CMakeLists.txt gpu host
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/microbench" COMMAND_ERROR_IS_FATAL ANY)
  install(FILES "${archive}" DESTINATION llmsim)
endif()
