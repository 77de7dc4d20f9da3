// Removes Clang's habits from a module, leaving the form in which programs are stored.
#pragma once

#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

void normalise(llvm::Module& module);

// The two steps of that which SPIR-V needs too.

// Clang's __builtin_sinf and the like become OpenCL's own functions.
void avoidTheCLibrary(llvm::Module& module);
// For SPIR, Clang puts the address space in each variable's location, and gdb cannot read that.
void flattenDebugLocations(llvm::Module& module);

}  // namespace plumbcl::compiler
