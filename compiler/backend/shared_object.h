// Linking, with lld in this process and no file on any disk.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace plumbcl::compiler {

// The result has no undefined symbol, or else BuildError names it. A process may link only once.
std::string linkSharedObject(llvm::StringRef object);

}  // namespace plumbcl::compiler
