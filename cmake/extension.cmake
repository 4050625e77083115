# The Python extension llmsim._core, which holds its own copy of the core.

execute_process(
  COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REGEX REPLACE "^['\"](.*)['\"]$" "\\1" pybind11_hint "${pybind11_hint}")  # Quoted for a shell.
find_package(pybind11 CONFIG QUIET HINTS "${pybind11_hint}")
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The extension needs pybind11:\n  ${Python_EXECUTABLE} -m pip install pybind11")
endif()

# Link-time optimisation (an "extra") and -O2 would slow the build for code that only converts values.
file(GLOB binding_sources CONFIGURE_DEPENDS python/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
target_link_libraries(_core PRIVATE llmsim_core)
target_compile_definitions(_core PRIVATE LLMSIM_VERSION="${PROJECT_VERSION}")
llmsim_compile_options(_core -O1)
llmsim_build_in_units(_core)

if(LLMSIM_PYTHON_IN_PLACE)
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/python/llmsim")
endif()

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION llmsim)
  # The wheel carries shared libraries: Debian has no static oneTBB, its static yaml-cpp is not
  # position-independent, and header-only fmt adds four seconds to every file that uses it.
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/_libs")
  foreach(library fmt::fmt ${LLMSIM_YAML_TARGET} TBB::tbb)
    get_target_property(type ${library} TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
      install(CODE "
        file(REAL_PATH \"$<TARGET_FILE:${library}>\" real_file)
        file(INSTALL \"\${real_file}\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/llmsim/_libs\"
             RENAME \"$<TARGET_SONAME_FILE_NAME:${library}>\")")
    endif()
  endforeach()
  # The notices of the libraries in the wheel, where the distribution keeps them.
  foreach(package libfmt-dev libyaml-cpp-dev libtbb-dev)
    install(FILES "/usr/share/doc/${package}/copyright"
            DESTINATION llmsim/_libs RENAME ${package}.copyright OPTIONAL)
  endforeach()
  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION llmsim/_libs OPTIONAL)  # oneTBB's.
endif()
