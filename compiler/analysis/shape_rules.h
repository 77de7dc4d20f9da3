// The shape that an instruction is certain to have, given those of its operands.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/analysis/shapes.h"

namespace plumbcl::compiler {

// A stride of up to this much, times any width, fits in the slack that protocol::kSmallLimit leaves below 2^31.
inline constexpr int64_t kSmallStride = int64_t{1} << 18;

// Not for phis.
Shape provenShape(const llvm::Instruction& instruction, const Shapes& shapes);

// InstCombine writes an addition that cannot carry as `or disjoint`.
bool isAddition(const llvm::Value& value);

}  // namespace plumbcl::compiler
