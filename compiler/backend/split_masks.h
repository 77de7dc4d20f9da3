#pragma once

#include <llvm/IR/Function.h>

#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// Rewrites vectors of i1 as the processor holds them: one piece for each register's worth of lanes and, before
// AVX-512, as full 32-bit lanes wherever they outlive a block.
//
// Left to itself LLVM keeps <32 x i1> as 32 bytes and <8 x i1> as 8 shorts, and packs and unpacks them around every
// comparison and select. This must be the last pass, since InstCombine would undo it.
void splitMasks(llvm::Function& function, const VectorUnit& unit);

}  // namespace plumbcl::compiler
