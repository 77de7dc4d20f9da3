#pragma once

#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

// Integer division and remainder, for which there is no vector instruction. No inactive lane can make it trap.
llvm::Value* widenDivision(LaneBuilder& builder, llvm::BinaryOperator& division);

}  // namespace plumbcl::compiler
