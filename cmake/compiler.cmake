# Gives a target the project's warnings, and the optimisation level that it has outside Debug builds.
# No flag here changes a floating-point result or ties the binary to one processor.
function(llmsim_compile_options target optimisation)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()
  target_compile_options(${target} PRIVATE
    -Wall -Wextra
    -Wno-missing-field-initializers  # Designated initialisers leave defaults unsaid.
    -fno-math-errno -fno-trapping-math
    $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
    $<$<NOT:$<CONFIG:Debug>>:${optimisation}>
    $<$<BOOL:${LLMSIM_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ takes a source that a unit includes for a header, where private types would be a mistake.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 sees overlapping copies in ordinary std::string concatenation.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()
