file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS cpp/*_test.cpp)
if(LLMSIM_SANITIZE STREQUAL "thread")
  set(test_sources cpp/search/threads_test.cpp)
endif()
add_executable(llmsim_tests ${test_sources})
target_include_directories(llmsim_tests PRIVATE cpp)
target_link_libraries(llmsim_tests PRIVATE llmsim_core Catch2::Catch2)
# The tests spend their time in the core, and Catch2's macros are slow to optimise.
llmsim_compile_options(llmsim_tests -O0)
llmsim_build_in_units(llmsim_tests)

if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(llmsim_tests PRIVATE Catch2::Catch2WithMain)
else()  # Version 2 may be installed as a header alone.
  file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  target_sources(llmsim_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
endif()

add_test(NAME llmsim_tests COMMAND llmsim_tests)
