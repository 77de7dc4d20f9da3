add_subdirectory(protocol)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

plumbcl_sources(sources . lower analysis simplify regions vectorize instrument backend)
add_library(plumbcl_compiler STATIC ${sources})
target_include_directories(plumbcl_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_precompile_headers(plumbcl_compiler PRIVATE llvm_headers.h)
