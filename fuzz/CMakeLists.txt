# One program holds every target. Only ./dev fuzz builds it; elsewhere it is declared so that
# clang-tidy finds its flags.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_executable(llmsim_fuzz EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(llmsim_fuzz PRIVATE llmsim_core)
target_link_options(llmsim_fuzz PRIVATE -fsanitize=fuzzer)
llmsim_compile_options(llmsim_fuzz -O1)
llmsim_build_in_units(llmsim_fuzz)
