// The constructors and destructors of program-scope and static variables, in C++ for OpenCL.
#pragma once

#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

// For one source file. Clang registers a call of each destructor with atexit, but on a null pointer where the variable
// is not in the default address space, as none of ours is.
void aimDestructors(llvm::Module& module);

// These two are for a whole program. Each returns null when there is nothing to run.

// Adds kConstructorsFunction, which calls the constructors in order.
llvm::Function* gatherConstructors(llvm::Module& module);
// Adds protocol::kFinaliserKernel, which destroys what has been constructed, latest first.
llvm::Function* gatherDestructors(llvm::Module& module);

}  // namespace plumbcl::compiler
