#pragma once

#include <llvm/IR/Function.h>

namespace plumbcl::compiler {

// Instruction selection and scheduling take a time that grows with the square of a block's length. This cuts long
// blocks into pieces that the back end will not join again.
void cutLongBlocks(llvm::Function& function);

}  // namespace plumbcl::compiler
