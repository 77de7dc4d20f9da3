#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// Lane i of the result is values[sources[i] % width]. Both are vectors of 32-bit integers, a power of two long and at
// least eight.
//
// Written as extractions, a permutation wider than a register goes through the stack lane by lane, and takes LLVM's
// scheduler seconds. InstCombine turns these instructions into fixed shuffles once the sources are constants.
llvm::Value* permuteLanes(llvm::IRBuilderBase& builder, llvm::Value* values, llvm::Value* sources,
                          const VectorUnit& unit);

}  // namespace plumbcl::compiler
