# A build of the layers without LLVM, and of their tests, under sanitizers. It borrows a normal build's helpers, whose
# limits on memory leave a sanitizer no room.
#
#   cmake -S . -B build/thread -DPLUMBCL_SANITIZE=thread
#   cmake -S . -B build/address -DPLUMBCL_SANITIZE=address,undefined

set(PLUMBCL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
if(NOT PLUMBCL_SANITIZE)
  return()
endif()

set(PLUMBCL_NORMAL_BUILD ${CMAKE_SOURCE_DIR}/build CACHE PATH "The build folder whose helpers are borrowed")
set(PLUMBCL_SANITIZED_SUITES "support|scheduler|api|cache|protocol|programs|fuzz")
option(PLUMBCL_SANITIZE_MORE "Add the suites that only `scripts/test --full` runs under AddressSanitizer")
if(PLUMBCL_SANITIZE_MORE AND PLUMBCL_SANITIZE MATCHES address)
  string(APPEND PLUMBCL_SANITIZED_SUITES "|features|images")
endif()
# The defaults make each process linger for a second at exit, and each exception sweep megabytes of old stack frames.
set(PLUMBCL_SANITIZER_ENVIRONMENT TSAN_OPTIONS=atexit_sleep_ms=20 ASAN_OPTIONS=max_uar_stack_size_log=16
    UBSAN_OPTIONS=print_stacktrace=1)

# Compiling takes far longer than the tests do, so nothing is optimised.
add_compile_options(-fsanitize=${PLUMBCL_SANITIZE} -fno-sanitize-recover=all -O0 -gline-tables-only)
add_compile_definitions(PLUMBCL_SANITIZED)
add_link_options(-fsanitize=${PLUMBCL_SANITIZE})

function(plumbcl_borrow target path)
  add_executable(${target} IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${PLUMBCL_NORMAL_BUILD}/${path})
endfunction()

plumbcl_borrow(plumbcl_helper lib/plumbcl/plumbcl-compiler)
plumbcl_borrow(scripted_helper tests/helpers/scripted_helper)
file(MAKE_DIRECTORY ${PLUMBCL_PRIVATE_DIR})
file(CREATE_LINK ${PLUMBCL_NORMAL_BUILD}/lib/plumbcl/plumbcl-compiler ${PLUMBCL_PRIVATE_DIR}/plumbcl-compiler SYMBOLIC)

# Without optimisation, most of the time goes to reading these.
function(plumbcl_precompile_standard_headers)
  foreach(target plumbcl_scheduler plumbcl_runtime plumbcl_driver)
    target_precompile_headers(${target} PRIVATE <algorithm> <atomic> <chrono> <functional> <map> <memory>
                              <memory_resource> <mutex> <optional> <span> <stdexcept> <string> <vector>)
  endforeach()
endfunction()
cmake_language(DEFER CALL plumbcl_precompile_standard_headers)
