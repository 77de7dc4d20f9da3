#pragma once

#include <llvm/IR/Function.h>

namespace plumbcl::compiler {

// Undoes the spellings with which InstCombine hides the stride of an index.
//
//   ((x << 34) + (4 << 32)) >> 32   =>   (long)((int)x * 4 + 4)        an int that came from a size_t
//   sub_sat(x, 1)                   =>   max(x, 1) - 1                 a clamped edge
//   abs(x)                          =>   x < 0 ? -x : x                a mirrored edge
void respellIndices(llvm::Function& function);

}  // namespace plumbcl::compiler
