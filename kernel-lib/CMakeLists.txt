# The built-in library. Each name becomes one shard of portable bitcode, and an archive's symbol table is the index:
# compiling a kernel reads only the shards that it calls.

find_program(PLUMBCL_OPT opt-22 REQUIRED)
find_program(PLUMBCL_AR llvm-ar-22 REQUIRED)

# The whole header, not -fdeclare-opencl-builtins, under which defining one overload hides all the others.
set(flags -target spir64 -cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h -I${CMAKE_SOURCE_DIR}
    -Xclang -cl-ext=+all,-__cl_clang_function_pointers -Wall -Wextra -Werror -Wno-unused-parameter
    -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -fwrapv -fno-strict-aliasing -fno-builtin -fno-ident
    -O2 -Xclang -disable-llvm-passes -Xclang -no-enable-noundef-analysis -emit-llvm)

# Clean-up only. Loops and selects stay as written, because the vectorizer widens them across work-items.
set(tidy "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg")
set(passes "function(lower-expect,${tidy}),cgscc(inline,function-attrs,function(${tidy})),globaldce")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cl)
set(shards)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "/(.*)\\.cl$" "-\\1" name ${source})
  set(shard ${CMAKE_CURRENT_BINARY_DIR}/${name}.a)
  add_custom_command(
    OUTPUT ${shard}
    COMMAND ${PLUMBCL_CLANG} ${flags} -MD -MF ${name}.d -MT ${shard} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}.raw
    COMMAND ${PLUMBCL_OPT} -mtriple=unknown -passes=${passes} ${name}.raw -o ${name}.bc
    COMMAND plumbcl_sharder ${name}.bc ${shard}
    DEPENDS ${source} plumbcl_sharder
    DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d
    COMMENT "Building built-ins ${source}"
    VERBATIM)
  list(APPEND shards ${shard})
endforeach()

set(archive ${CMAKE_CURRENT_BINARY_DIR}/builtins.a)
add_custom_command(
  OUTPUT ${archive}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
  COMMAND ${PLUMBCL_AR} qcsDL ${archive} ${shards}
  DEPENDS ${shards}
  COMMENT "Indexing the built-ins"
  VERBATIM)
add_custom_target(plumbcl_builtins ALL DEPENDS ${archive})
