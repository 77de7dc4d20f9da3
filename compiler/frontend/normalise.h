// Removes Clang's habits from a module, leaving the form in which programs are stored.
#pragma once

#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

void normalise(llvm::Module& module);

}  // namespace plumbcl::compiler
