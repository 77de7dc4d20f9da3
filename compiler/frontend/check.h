// The errors that only a whole program shows. Each function throws a BuildError that lists all it found.
#pragma once

#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

// Refuses recursion, inline assembly, and calls to the library's own primitives.
void checkCalls(llvm::Module& module);

// For a module that has its built-ins.
void checkAllDefined(llvm::Module& module);

// A line of a build log, with the place of `where` in the source if it has one.
std::string errorAt(const llvm::Value& where, const llvm::Twine& message);

}  // namespace plumbcl::compiler
