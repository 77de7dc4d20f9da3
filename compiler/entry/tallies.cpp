#include "compiler/entry/tallies.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir_utilities.h"
#include "compiler/regions/aliasing.h"
#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/collectives.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "tally-atomics";
// Every range of groups pays for clearing and scanning a table, which should also stay in the first-level cache.
constexpr uint64_t kMostElements = 4096;
// Tables are cleared and scanned this many elements at a time.
constexpr unsigned kBlock = 16;

struct Update {
  AtomicRMWInst* instruction;
  // The element is `index * factor + offset`; there is no index when it is a constant.
  Value* index;
  uint64_t factor;
  int64_t offset;
};

AtomicRMWInst::BinOp mergedBy(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update.getOperation();
}

std::optional<Update> asUpdate(Instruction& access, const Instruction& first) {
  auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (update == nullptr || !update->use_empty() || update->getOrdering() != AtomicOrdering::Monotonic) return {};
  if (reductionFor(update->getOperation()) == Intrinsic::not_intrinsic) return {};
  if (update->getType() != first.getType() || mergedBy(*update) != mergedBy(cast<AtomicRMWInst>(first))) return {};

  const DataLayout& layout = access.getDataLayout();
  const int64_t bytes = layout.getTypeStoreSize(update->getType());
  RootedAddress address{.scale = static_cast<uint64_t>(bytes)};
  if (const auto rooted = matchRootedAddress(*update->getPointerOperand(), layout)) {
    address = *rooted;
  } else {
    GetPointerBaseWithConstantOffset(update->getPointerOperand(), address.offset, layout);
  }
  if (address.scale % bytes != 0 || address.offset % bytes != 0) return {};
  return Update{update, address.index, address.scale / bytes, address.offset / bytes};
}

// Empty unless every access to the buffer is an update of one kind.
SmallVector<Update> findUpdates(Argument& buffer) {
  SmallVector<Update> updates;
  for (const auto accesses = findAllAccesses(buffer).value_or(SmallVector<Instruction*>());
       Instruction* access : accesses) {
    const std::optional<Update> update = asUpdate(*access, *accesses.front());
    if (!update) return {};
    updates.push_back(*update);
  }
  return updates;
}

void redirect(const Update& update, const Tally& tally, Value* tables) {
  IRBuilder<> builder(update.instruction);
  Value* element = builder.getInt32(update.offset);
  if (update.index != nullptr)
    element = builder.CreateAdd(builder.CreateMul(update.index, builder.getInt32(update.factor)), element);
  Instruction* inside = nullptr;
  Instruction* outside = nullptr;
  Value* fits = builder.CreateICmpULT(element, builder.getInt32(tally.elements));
  SplitBlockAndInsertIfThenElse(fits, update.instruction->getIterator(), &inside, &outside);
  update.instruction->moveBefore(outside->getIterator());

  builder.SetInsertPoint(inside);
  Value* table = builder.CreatePtrAdd(tables, builder.getInt64(tally.offset));
  Value* address = builder.CreateGEP(tally.neutral->getType(), table, element);
  builder.Insert(update.instruction->clone())->setOperand(AtomicRMWInst::getPointerOperandIndex(), address);
}

void forEachBlock(IRBuilderBase& builder, const Tally& tally, Value* frame, function_ref<void(Value*, Value*)> action) {
  Value* table = builder.CreatePtrAdd(frame, builder.getInt64(tally.offset));
  emitLoop(builder, builder.getInt64(0), builder.getInt64(tally.elements), [&](Value* first) {
    action(builder.CreateGEP(tally.neutral->getType(), table, first), first);
    return builder.CreateAdd(first, builder.getInt64(kBlock));
  });
}

}  // namespace

void tallyAtomics(Function& item, Signature& signature, const protocol::KernelInfo& info, const protocol::Facts& facts,
                  Remarks& remarks) {
  const auto mayPublish = [](Instruction& instruction) {
    return followsUnknownPointer(instruction) || synchronises(instruction);
  };
  if (!remarks.enabled(kPass) || !facts.small_buffers || !facts.disjoint_buffers ||
      any_of(instructions(item), mayPublish))
    return;
  for (const auto [number, argument] : enumerate(info.arguments)) {
    if (argument.kind != protocol::ArgumentKind::Global) continue;
    const SmallVector<Update> updates = findUpdates(*item.getArg(number));
    if (updates.empty()) continue;

    const AtomicRMWInst& first = *updates.front().instruction;
    Tally tally{
        .argument = static_cast<unsigned>(number), .operation = mergedBy(first), .offset = signature.local_bytes};
    tally.neutral = cast<Constant>(getReductionIdentity(reductionFor(tally.operation), first.getType(), {}));
    for (const Update& update : updates) {
      const uint64_t needed =
          update.index != nullptr ? kMostElements : std::clamp<int64_t>(update.offset + 1, 1, kMostElements);
      tally.elements = std::max(tally.elements, alignTo(needed, kBlock));
    }
    signature.local_bytes +=
        alignTo(tally.elements * item.getDataLayout().getTypeStoreSize(first.getType()), kPlumbAlignment);
    signature.tallies.push_back(tally);
    remarks.applied(kPass, &first, "each worker accumulates into '" + argument.name + "' privately, and merges once");
    for (const Update& update : updates) redirect(update, tally, signature.find(item, Input::Kind::Tallies));
  }
}

void emitClearTally(IRBuilderBase& builder, const Tally& tally, Value* frame) {
  forEachBlock(builder, tally, frame, [&](Value* block, Value*) {
    builder.CreateAlignedStore(builder.CreateVectorSplat(kBlock, tally.neutral), block, Align(1));
  });
}

// An element that is still neutral may lie beyond the buffer's end, and is left alone.
void emitMergeTally(IRBuilderBase& builder, const Tally& tally, Value* frame, Value* buffer) {
  Type* type = tally.neutral->getType();
  forEachBlock(builder, tally, frame, [&](Value* block, Value* first) {
    Value* totals = builder.CreateAlignedLoad(FixedVectorType::get(type, kBlock), block, Align(1));
    Value* touched =
        builder.CreateOrReduce(builder.CreateICmpNE(totals, builder.CreateVectorSplat(kBlock, tally.neutral)));
    emitIf(builder, touched, [&] {
      emitLoop(builder, builder.getInt64(0), builder.getInt64(kBlock), [&](Value* index) {
        Value* total = builder.CreateLoad(type, builder.CreateGEP(type, block, index));
        emitIf(builder, builder.CreateICmpNE(total, tally.neutral), [&] {
          Value* address = builder.CreateGEP(type, buffer, builder.CreateAdd(first, index));
          builder.CreateAtomicRMW(tally.operation, address, total, {}, AtomicOrdering::Monotonic);
        });
        return builder.CreateAdd(index, builder.getInt64(1));
      });
    });
  });
}

}  // namespace plumbcl::compiler
