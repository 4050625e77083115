# Builds under sanitizers, for ./dev sanitize and ./dev fuzz. LLMSIM_SANITIZE is one of:
#   address  the Catch2 tests under ASan and UBSan
#   thread   the tests of the threaded searches under TSan, with only the floors that they need
#   fuzzer   the targets of fuzz/ under libFuzzer, ASan and UBSan

if(LLMSIM_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  # TSan cannot see the locks inside an installed oneTBB, so plain threads stand in for it.
  include_directories(BEFORE "${PROJECT_SOURCE_DIR}/tests/cpp/plain_threads")
elseif(LLMSIM_SANITIZE MATCHES "^(address|fuzzer)$")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)  # An index past a size, but within the capacity.
else()
  message(FATAL_ERROR "LLMSIM_SANITIZE must be address, thread or fuzzer, not ${LLMSIM_SANITIZE}")
endif()
add_compile_options(${sanitizers} -g1)
add_link_options(${sanitizers})

# Removes from a list of the core's sources those that the build does not run.
function(llmsim_keep_sanitized sources)
  if(LLMSIM_SANITIZE STREQUAL "thread")
    list(FILTER ${sources} EXCLUDE REGEX
         "/libsim/(commands|results|fleets|cluster|planning|calibration|replay|launch|studies/(study|claims|runs))")
  elseif(LLMSIM_SANITIZE STREQUAL "fuzzer")
    list(FILTER ${sources} EXCLUDE REGEX "/libsim/base/disk\\.cpp$")  # See fuzz/memory_disk.hpp.
  endif()
  set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()

# Instrumented code is slow to optimise, so only the floors in which the tests spend their time are.
# Only the floors that parse guide the fuzzer; the rest are the same objects as under `address`.
function(llmsim_tune_sanitized target)
  get_property(units TARGET ${target} PROPERTY SOURCES)
  foreach(unit IN LISTS units)
    if(unit MATCHES "/libsim_(base|yaml|specs|engines|kernels|graph|serving|training|search|replay|planning)_[0-9]+\\.cpp$"
       AND NOT LLMSIM_SANITIZE STREQUAL "thread")
      set_property(SOURCE "${unit}" APPEND PROPERTY COMPILE_OPTIONS -O1)
    endif()
    if(unit MATCHES "/libsim_(base|yaml|huggingface|specs|engines|options|calibration|studies|fleets|cluster)_[0-9]+\\.cpp$"
       AND LLMSIM_SANITIZE STREQUAL "fuzzer")
      set_property(SOURCE "${unit}" APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
    endif()
  endforeach()
endfunction()
