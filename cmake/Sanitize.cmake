# A build of the layers without LLVM, and of their tests, under sanitizers. It borrows a normal build's helper.
#
#   cmake -S . -B build/thread -DPLUMBCL_SANITIZE=thread
#   cmake -S . -B build/address -DPLUMBCL_SANITIZE=address,undefined

set(PLUMBCL_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
if(NOT PLUMBCL_SANITIZE)
  return()
endif()

set(PLUMBCL_SANITIZE_HELPER ${CMAKE_SOURCE_DIR}/build/lib/plumbcl/plumbcl-compiler CACHE FILEPATH
    "The compiler helper of a normal build")
set(PLUMBCL_SANITIZED_SUITES "support|scheduler|api|cache|protocol|programs")

add_compile_options(-fsanitize=${PLUMBCL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                    -gline-tables-only)
add_link_options(-fsanitize=${PLUMBCL_SANITIZE})
string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O1")

file(MAKE_DIRECTORY ${PLUMBCL_PRIVATE_DIR})
file(CREATE_LINK ${PLUMBCL_SANITIZE_HELPER} ${PLUMBCL_PRIVATE_DIR}/plumbcl-compiler SYMBOLIC)
add_executable(plumbcl_helper IMPORTED GLOBAL)
set_target_properties(plumbcl_helper PROPERTIES IMPORTED_LOCATION ${PLUMBCL_SANITIZE_HELPER})
