file(GLOB test_sources CONFIGURE_DEPENDS cpp/*_test.cpp)
add_executable(llmsim_tests cpp/main.cpp ${test_sources})
target_link_libraries(llmsim_tests PRIVATE llmsim_core Catch2::Catch2)
target_compile_definitions(llmsim_tests PRIVATE LLMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the core, and Catch2's macros are slow to optimise.
llmsim_compile_options(llmsim_tests -O0)

add_test(NAME llmsim_tests COMMAND llmsim_tests)
