# Choices that must be made before project(). Each yields to the user's own.

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build")

# Clang 22 is needed for the built-ins anyway, and compiles LLVM's headers much faster than g++.
find_program(PLUMBCL_CLANG clang-22 REQUIRED)
find_program(PLUMBCL_CLANGXX clang++-22 REQUIRED)
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER ${PLUMBCL_CLANG})
  set(CMAKE_CXX_COMPILER ${PLUMBCL_CLANGXX})
endif()

find_program(PLUMBCL_CCACHE ccache)
if(PLUMBCL_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The base folder lets checkouts share results; the sloppiness is what precompiled headers require.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${PLUMBCL_CCACHE})
endif()
