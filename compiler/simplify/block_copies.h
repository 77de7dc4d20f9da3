#pragma once

#include <llvm/IR/Function.h>

namespace plumbcl::compiler {

// Turns memcpy and memset, which come from struct assignments and array initialisers, into loads and stores that can
// be widened. Also drops the intrinsics that only annotate memory.
void expandBlockCopies(llvm::Function& kernel);

}  // namespace plumbcl::compiler
