#include "compiler/regions/crossing.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/shape_rules.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The blocks on entry to which `value` is live.
SmallPtrSet<const BasicBlock*, 16> liveBlocks(const Instruction& value) {
  SmallVector<const BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    pending.push_back(phi != nullptr ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
  }
  SmallPtrSet<const BasicBlock*, 16> live;
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    if (block != value.getParent() && live.insert(block).second) append_range(pending, predecessors(block));
  }
  return live;
}

class Planner {
 public:
  Planner(ArrayRef<BasicBlock*> barriers, const Shapes& group, uint64_t first_offset)
      : barriers_(barriers), group_(group) {
    plan_.restored.resize(barriers.size());
    plan_.shared_bytes = plan_.saved_bytes = first_offset;
  }

  Crossings run(Function& item) {
    DenseMap<const BasicBlock*, unsigned> numbers;
    for (const auto [number, block] : enumerate(barriers_)) numbers[block] = number;
    for (Instruction& value : instructions(item)) {
      for (const BasicBlock* block : liveBlocks(value)) {
        if (const auto barrier = numbers.find(block); barrier != numbers.end()) restore(value, barrier->second);
      }
    }
    for (Instruction& value : instructions(item)) {
      if (stored_at_.contains(&value) && !plan_.storage.contains(&value)) allot(value);
    }
    return std::move(plan_);
  }

 private:
  static constexpr unsigned kMostRecomputed = 24;
  static constexpr unsigned kNever = kMostRecomputed + 1;

  static bool isCheap(const Instruction& value) {
    return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic, FreezeInst,
               InsertElementInst, ExtractElementInst, ShuffleVectorInst>(value) &&
           !value.getType()->isFPOrFPVectorTy() && isSafeToSpeculativelyExecute(&value);
  }

  // Instructions needed to compute `value` without reading anything that is saved per work-item.
  unsigned recomputeCost(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return 0;
    if (const auto known = costs_.find(value); known != costs_.end()) return known->second;
    unsigned cost = kNever;
    if (isCheap(*instruction)) {
      cost = 1;
      for (const Value* operand : instruction->operands()) {
        const unsigned part = recomputeCost(operand);
        cost = std::min(kNever, cost + (part == kNever && group_.of(operand).isUniform() ? 0 : part));
      }
    }
    return costs_[value] = cost;
  }

  void restore(Instruction& value, unsigned barrier) {
    if (plan_.restored[barrier].contains(&value)) return;
    // An index is smaller than the address made from it, and leaves the address's root in plain sight.
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(value) || recomputeCost(&value) != kNever) {
      for (Value* operand : value.operands()) {
        if (isa<Instruction>(operand)) restore(*cast<Instruction>(operand), barrier);
      }
    } else {
      stored_at_.try_emplace(&value, barriers_.size()).first->second.set(barrier);
    }
    plan_.restored[barrier].insert(&value);
  }

  // Values that phis link share a place where no barrier needs two of them, so that a region that only passes an
  // accumulator on has nothing to copy.
  void allot(Instruction& first) {
    const DataLayout& layout = first.getDataLayout();
    const bool is_shared = group_.of(&first).isUniform();
    uint64_t& used = is_shared ? plan_.shared_bytes : plan_.saved_bytes;
    const uint64_t bytes = layout.getTypeAllocSize(first.getType());
    const Storage storage{is_shared, alignTo(used, std::min<uint64_t>(PowerOf2Ceil(bytes), 8))};
    used = storage.offset + bytes;

    BitVector occupied(barriers_.size());
    SmallSetVector<const Value*, 8> linked;
    linked.insert(&first);
    for (size_t next = 0; next < linked.size(); ++next) {
      const Value* value = linked[next];
      if (const auto stored = stored_at_.find(value); stored != stored_at_.end()) {
        const bool compatible = group_.of(value).isUniform() == is_shared && !occupied.anyCommon(stored->second);
        if (!compatible || !plan_.storage.try_emplace(value, storage).second) continue;
        occupied |= stored->second;
      }
      if (const auto* phi = dyn_cast<PHINode>(value)) {
        linked.insert_range(make_filter_range(phi->operand_values(), IsaPred<Instruction>));
      }
      for (const User* user : value->users()) {
        if (isa<PHINode>(user)) linked.insert(user);
      }
    }
  }

  ArrayRef<BasicBlock*> barriers_;
  const Shapes& group_;
  Crossings plan_;
  DenseMap<const Value*, unsigned> costs_;
  DenseMap<const Value*, BitVector> stored_at_;
};

}  // namespace

bool splitInductions(Function& item, const Shapes& group) {
  bool changed = false;
  for (const Loop* loop : group.schedule().loops().getLoopsInPreorder()) {
    for (PHINode& counter : make_early_inc_range(loop->getHeader()->phis())) {
      auto* next = dyn_cast<Instruction>(counter.getIncomingValueForBlock(loop->getLoopLatch()));
      if (group.of(&counter).isUniform() || next == nullptr || !isAddition(*next)) continue;
      Value* step = next->getOperand(next->getOperand(0) == &counter ? 1 : 0);
      if (!is_contained(next->operands(), &counter) || !group.of(step).isUniform()) continue;

      IRBuilder<> builder(&counter);
      PHINode* shared = builder.CreatePHI(counter.getType(), 2);
      builder.SetInsertPoint(next);
      Value* start = counter.getIncomingValueForBlock(loop->getLoopPreheader());
      shared->addIncoming(Constant::getNullValue(counter.getType()), loop->getLoopPreheader());
      shared->addIncoming(builder.CreateAdd(shared, step), loop->getLoopLatch());
      builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
      counter.replaceAllUsesWith(builder.CreateAdd(start, shared));
      changed = true;
    }
  }
  if (changed) {
    for (BasicBlock& block : item) DeleteDeadPHIs(&block);
  }
  return changed;
}

Crossings planCrossings(Function& item, ArrayRef<BasicBlock*> barriers, const Shapes& group, uint64_t first_offset) {
  return Planner(barriers, group, first_offset).run(item);
}

}  // namespace plumbcl::compiler
