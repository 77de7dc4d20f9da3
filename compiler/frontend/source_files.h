// The files that Clang sees: the request's and ours, in memory, over the real file system.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <string>

#include "compiler/protocol/messages.h"

namespace plumbcl::compiler {

// Holds the source and the request's headers. Logs and debug information leave it out of paths.
inline constexpr const char* kSourceFolder = "/<plumbcl>/source/";
inline constexpr const char* kMainFile = "/<plumbcl>/source/program.cl";

inline constexpr const char* kSystemFolder = "/<plumbcl>/system/";
// Precedes the source, with OpenCL's types and macros.
inline constexpr const char* kPreludeFile = "/<plumbcl>/system/prelude.h";

inline bool isInMemory(llvm::StringRef path) { return path.starts_with("/<plumbcl>"); }

// Adds each file that is read from disk to `headers`. Throws BuildError when one of the request's texts is not in an
// encoding that we read.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFiles(const protocol::CompileRequest& request,
                                                            std::vector<protocol::HeaderUse>& headers);

}  // namespace plumbcl::compiler
