// Operations in which the lanes act together.
#pragma once

#include "compiler/primitives.h"
#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

// The vector is exactly one sub-group.
Lanes widenSubGroupCall(LaneBuilder& builder, llvm::Instruction& call, Primitive primitive);

// The reduction that folds the operands of many such updates into one; `not_intrinsic` when order matters.
llvm::Intrinsic::ID reductionFor(llvm::AtomicRMWInst::BinOp operation);

// Whether the lanes all update one address, in a way that can be done once for them all.
bool combinesAcrossLanes(const llvm::AtomicRMWInst& update, const Shapes& shapes);

// Each lane gets the old value that it would have seen had they gone in order.
llvm::Value* combineAtomic(LaneBuilder& builder, llvm::AtomicRMWInst& update);

}  // namespace plumbcl::compiler
