add_subdirectory(protocol)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Linking statically saves a third of a small build's time. The archives are named one by one because Clang's and
# lld's imported targets would bring in the shared LLVM.
set(clang_parts
    APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen Edit Frontend Lex Options Parse Sema
    Serialization Support)
set(llvm_parts
    AggressiveInstCombine Analysis AsmParser AsmPrinter BinaryFormat BitReader BitWriter BitstreamReader CFGuard CGData
    CodeGen CodeGenTypes Core Coroutines Coverage DTLTO DebugInfoBTF DebugInfoCodeView DebugInfoDWARF
    DebugInfoDWARFLowLevel DebugInfoGSYM DebugInfoMSF DebugInfoPDB Demangle FrontendAtomic FrontendDirective
    FrontendDriver FrontendHLSL FrontendOffloading FrontendOpenMP GlobalISel HipStdPar IRPrinter IRReader InstCombine
    Instrumentation LTO Linker MC MCDisassembler MCParser ObjCARCOpts Object ObjectYAML Option Passes Plugins
    ProfileData Remarks SandboxIR ScalarOpts SelectionDAG Support Symbolize Target TargetParser TextAPI TransformUtils
    Vectorize X86CodeGen X86Desc X86Info ipo)
list(TRANSFORM clang_parts PREPEND clang)
list(TRANSFORM llvm_parts PREPEND LLVM)
set(archives lldELF lldCommon ${clang_parts} ${llvm_parts})
list(TRANSFORM archives REPLACE ".+" "${LLVM_LIBRARY_DIR}/lib\\0.a")

plumbcl_sources(sources . frontend spirv lower freedoms instrument reference analysis simplify regions vectorize
                entry backend)
add_library(plumbcl_compiler STATIC ${sources})
target_include_directories(plumbcl_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_precompile_headers(plumbcl_compiler PRIVATE llvm_headers.h)
target_link_libraries(plumbcl_compiler PUBLIC plumbcl_protocol ${archives} ZLIB::ZLIB PkgConfig::ZSTD)

add_executable(plumbcl_sharder sharder/main.cpp lower/mangling.cpp)
set_target_properties(plumbcl_sharder PROPERTIES OUTPUT_NAME plumbcl-sharder
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(plumbcl_sharder SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(plumbcl_sharder PRIVATE LLVM)

# What ends up inside kernels is built by Clang alone, whatever the flags of this build.
set(resources ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
set(builtin_archive ${CMAKE_BINARY_DIR}/kernel-lib/builtins.a)
set(arithmetic_routines ${resources}/lib/linux/libclang_rt.builtins-x86_64.a)
add_custom_command(
  OUTPUT memory_routines.o
  COMMAND ${PLUMBCL_CLANG} -O2 -fPIC -ffreestanding -fvisibility=hidden -Wall -Wextra -Werror
          -c ${CMAKE_CURRENT_SOURCE_DIR}/backend/memory_routines.c -o memory_routines.o
  DEPENDS backend/memory_routines.c
  VERBATIM)
add_custom_command(
  OUTPUT embedded.o
  COMMAND ${PLUMBCL_CLANG} -c ${CMAKE_CURRENT_SOURCE_DIR}/helper/embedded.S -o embedded.o
          "-DBUILTIN_ARCHIVE=\"${builtin_archive}\"" "-DMEMORY_ROUTINES=\"memory_routines.o\""
          "-DARITHMETIC_ROUTINES=\"${arithmetic_routines}\""
          "-DBASE_HEADER=\"${resources}/include/opencl-c-base.h\""
  DEPENDS helper/embedded.S plumbcl_builtins ${builtin_archive} memory_routines.o ${arithmetic_routines}
  VERBATIM)

plumbcl_sources(helper_sources helper)
add_executable(plumbcl_helper ${helper_sources} embedded.o)
set_target_properties(plumbcl_helper PROPERTIES OUTPUT_NAME plumbcl-compiler
                      RUNTIME_OUTPUT_DIRECTORY ${PLUMBCL_PRIVATE_DIR})
target_link_libraries(plumbcl_helper PRIVATE plumbcl_compiler)
# Relocating LLVM's tables and binding libstdc++ would be paid at every start.
target_link_options(plumbcl_helper PRIVATE -no-pie -static-libstdc++ -static-libgcc -Wl,--build-id=fast)
