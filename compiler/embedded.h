// Files that are part of the helper, so that it needs nothing of a compiler's installation. See helper/embedded.S.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace plumbcl::compiler {

struct EmbeddedFile {
  // Followed by a NUL.
  const char* data;
  size_t size;

  llvm::StringRef bytes() const { return {data, size}; }
};

extern "C" {
// An archive of bitcode.
extern const EmbeddedFile kBuiltinArchive;
// Native code that code generation may call: an object and an archive.
extern const EmbeddedFile kMemoryRoutines;
extern const EmbeddedFile kArithmeticRoutines;
// Clang's opencl-c-base.h.
extern const EmbeddedFile kBaseHeader;
}

}  // namespace plumbcl::compiler
