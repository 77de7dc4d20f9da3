#include "compiler/vectorize/collectives.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/backend/permute.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Value* inclusiveSums(LaneBuilder& builder, Value* values) {
  for (unsigned distance = 1; distance < builder.width; distance *= 2) {
    SmallVector<int> below;
    for (unsigned lane = 0; lane < builder.width; ++lane)
      below.push_back(lane < distance ? builder.width : lane - distance);
    values = builder.CreateAdd(values,
                               builder.CreateShuffleVector(values, Constant::getNullValue(values->getType()), below));
  }
  return values;
}

Lanes shuffle(LaneBuilder& builder, Instruction& call) {
  Value* values = builder.vectorOf(call.getOperand(0));
  values = builder.CreateSelect(builder.mask, values, Constant::getNullValue(values->getType()));
  if (builder.shapes.of(&call).isUniform()) {
    return {.base = builder.CreateExtractElement(
                values, builder.CreateAnd(builder.baseOf(call.getOperand(1)), builder.width - 1))};
  }
  // An inactive lane's source may be poison.
  Value* sources = builder.CreateFreeze(builder.vectorOf(call.getOperand(1)));
  return Lanes::varying({permuteLanes(builder, values, sources, builder.unit)});
}

}  // namespace

Lanes widenSubGroupCall(LaneBuilder& builder, Instruction& call, Primitive primitive) {
  if (primitive == Primitive::SubGroupShuffle) return shuffle(builder, call);
  // The lanes are in lockstep already.
  if (primitive == Primitive::SubGroupBarrier) return {};
  Value* voters = builder.whereActive(builder.CreateIsNotNull(builder.vectorOf(call.getOperand(0))));
  return {.base = builder.CreateZExt(builder.bitsOf(voters), call.getType())};
}

Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    default: return Intrinsic::not_intrinsic;
  }
}

bool combinesAcrossLanes(const AtomicRMWInst& update, const Shapes& shapes) {
  const Intrinsic::ID reduction = reductionFor(update.getOperation());
  return shapes.of(update.getPointerOperand()).isUniform() && reduction != Intrinsic::not_intrinsic &&
         (update.use_empty() || reduction == Intrinsic::vector_reduce_add);
}

Value* combineAtomic(LaneBuilder& builder, AtomicRMWInst& update) {
  const Intrinsic::ID reduction = reductionFor(update.getOperation());
  Value* neutral = builder.splat(getReductionIdentity(reduction, update.getType(), {}));
  Value* operands = builder.CreateSelect(builder.mask, builder.vectorOf(update.getValOperand()), neutral);
  Value* sums = update.use_empty() ? nullptr : inclusiveSums(builder, operands);
  Instruction* once = update.clone();
  once->setOperand(0, builder.baseOf(update.getPointerOperand()));
  once->setOperand(1, sums != nullptr ? builder.CreateExtractElement(sums, builder.width - 1)
                                      : builder.CreateUnaryIntrinsic(reduction, operands));
  Value* old = builder.splat(builder.Insert(once));
  if (sums == nullptr) return old;
  Value* earlier = builder.CreateSub(sums, operands);
  return update.getOperation() == AtomicRMWInst::Add ? builder.CreateAdd(old, earlier)
                                                     : builder.CreateSub(old, earlier);
}

}  // namespace plumbcl::compiler
