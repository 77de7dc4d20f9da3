// Which products a device might fuse into an addition. The language allows it within one expression, but GPU compilers
// do it after inlining and forwarding stores, wherever the product ends up as a term.
#pragma once

#include <llvm/IR/Instruction.h>

namespace plumbcl::compiler {

// llvm.fmuladd, or a call to mad().
bool isMultiplyAdd(const llvm::Value& value);

// Scalar variables must be in registers.
bool mayReachAddition(const llvm::Instruction& product);

}  // namespace plumbcl::compiler
