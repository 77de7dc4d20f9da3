#include "compiler/regions/split.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/analysis/waiting.h"
#include "compiler/ir_utilities.h"
#include "compiler/regions/crossing.h"
#include "compiler/regions/storage_access.h"
#include "compiler/simplify/addresses.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

SmallVector<BasicBlock*> isolateBarriers(Function& item) {
  SmallVector<Instruction*> calls;
  for (Instruction& instruction : instructions(item)) {
    if (isBarrier(instruction)) calls.push_back(&instruction);
  }
  return map_to_vector(calls, [](Instruction* call) {
    BasicBlock* block = call->getParent()->splitBasicBlock(call, "barrier");
    block->splitBasicBlock(call->getNextNode(), "resume");
    return block;
  });
}

Shapes analyseGroup(Function& item, const Signature& signature) {
  const auto parameters = map_to_vector(
      signature.inputs, [](const Input& input) { return input.isPerItem() ? Shape::varying() : Shape::uniform(); });
  return Shapes(item, parameters, {.loads_vary = findWait(item) != nullptr});
}

// Code after n optional barriers belongs to n regions, and so a chain of them would be copied n * n / 2 times. Where
// too many regions meet, and the whole group comes together anyway, one more barrier lets them share the rest.
void limitCopies(const Schedule& schedule) {
  constexpr unsigned kMostCopies = 3;
  std::vector<SparseBitVector<>> starts(schedule.steps().size());
  for (const auto [index, step] : enumerate(schedule.steps())) {
    unsigned widest = 0;
    for (const BasicBlock* from : predecessors(step.block)) {
      starts[index] |= starts[schedule.indexOf(from)];
      widest = std::max(widest, starts[schedule.indexOf(from)].count());
    }
    if (starts[index].count() > std::max(widest, kMostCopies) && schedule.hasAllLanes(step.block)) {
      IRBuilder<> builder(&*step.block->getFirstInsertionPt());
      callPrimitive(builder, Primitive::Barrier);
    }
    if (index == 0 || any_of(*step.block, isBarrier)) {
      starts[index].clear();
      starts[index].set(index);
    }
  }
}

struct Kernel {
  Function& item;
  const Signature& signature;
  Crossings crossings;
  // Barrier n starts region n + 1.
  DenseMap<const BasicBlock*, unsigned> barriers = DenseMap<const BasicBlock*, unsigned>();
  bool in_step = true;
  // Where a work-item keeps its own copy of the shared block, when that is being checked.
  std::optional<uint64_t> check_offset;
};

class RegionBuilder {
 public:
  RegionBuilder(const Kernel& kernel, unsigned number)
      : kernel_(kernel),
        function_(createSibling(kernel.item, kernel.item.getReturnType(), "region." + Twine(number))),
        builder_(BasicBlock::Create(function_.getContext(), "restore", &function_)),
        memory_(builder_, kernel.signature) {
    region_.function = &function_;
    for (auto [from, to] : zip(kernel.item.args(), function_.args())) copies_[&from] = &to;
  }

  Region build(BasicBlock* start, ArrayRef<Instruction*> restored) {
    for (Instruction* value : restored) copies_[value] = restore(*value);
    const auto on_entry = map_to_vector(restored, [&](Instruction* value) -> Value* { return copies_[value]; });
    BasicBlock* entry = builder_.CreateBr(start)->getParent();

    findBlocks(start);
    SmallVector<BasicBlock*> copied;
    for (BasicBlock* block : blocks_) {
      copied.push_back(copy(*block));
      copies_[block] = copied.back();
    }
    entry->getTerminator()->setSuccessor(0, copied.front());
    remapInstructionsInBlocks(copied, copies_);

    // In a loop, a value may come from before the barrier on one path and be defined anew on another.
    for (const auto [value, old] : zip(restored, on_entry)) {
      if (blocks_.contains(value->getParent())) mergeDefinitions(*cast<Instruction>(copies_[value]), old, entry);
    }
    return region_;
  }

 private:
  void findBlocks(BasicBlock* start) {
    blocks_.insert(start);
    for (size_t next = 0; next < blocks_.size(); ++next) {
      if (continuesInside(blocks_[next])) blocks_.insert_range(successors(blocks_[next]));
    }
  }

  bool continuesInside(BasicBlock* block) const { return blocks_.contains(block) && !kernel_.barriers.contains(block); }

  Value* restore(Instruction& value) {
    builder_.SetCurrentDebugLocation(value.getDebugLoc());
    const auto stored = kernel_.crossings.storage.find(&value);
    if (stored == kernel_.crossings.storage.end()) {
      Instruction* again = builder_.Insert(value.clone(), value.getName());
      RemapInstruction(again, copies_, RF_NoModuleLevelChanges);
      return again;
    }
    const Storage storage = stored->second;
    Value* loaded = memory_.load(storage, value.getType());
    if (value.getType()->isPointerTy() && pointsIntoSmallObject(value)) markSmallRoot(*loaded);
    if (storage.is_shared && kernel_.check_offset) memory_.expect(ownCopyOf(storage), loaded);
    return loaded;
  }

  Storage ownCopyOf(Storage shared) const { return {false, *kernel_.check_offset + shared.offset}; }

  BasicBlock* copy(BasicBlock& block) {
    if (const auto barrier = kernel_.barriers.find(&block); barrier != kernel_.barriers.end()) {
      builder_.SetInsertPoint(createBlock(builder_, "save"));
      builder_.SetCurrentDebugLocation(block.front().getDebugLoc());
      BasicBlock* saving = builder_.GetInsertBlock();
      for (Instruction* value : kernel_.crossings.restored[barrier->second]) save(*value);
      goOnTo(barrier->second + 1);
      builder_.CreateRetVoid();
      return saving;
    }
    BasicBlock* copied = CloneBasicBlock(&block, copies_, "", &function_);
    for (PHINode& phi : copied->phis()) {
      phi.removeIncomingValueIf([&](unsigned edge) { return !continuesInside(phi.getIncomingBlock(edge)); });
    }
    if (succ_empty(copied) && !kernel_.barriers.empty()) {
      builder_.SetInsertPoint(copied->getTerminator());
      goOnTo(kReturned);
    }
    return copied;
  }

  // A value that this region does not define is in its place already.
  void save(Instruction& value) {
    const auto stored = kernel_.crossings.storage.find(&value);
    if (stored == kernel_.crossings.storage.end() || !blocks_.contains(value.getParent())) return;
    store(stored->second, &value);
    if (stored->second.is_shared && kernel_.check_offset) store(ownCopyOf(stored->second), &value);
  }

  void goOnTo(uint32_t next) {
    store({kernel_.in_step, 0}, builder_.getInt32(next));
    if (!is_contained(region_.successors, next)) region_.successors.push_back(next);
  }

  void store(Storage storage, Value* value) {
    memory_.store(storage, value);
    const std::pair write{storage.offset, value->getType()};
    if (storage.is_shared && !is_contained(region_.shared_writes, write)) region_.shared_writes.push_back(write);
  }

  static void mergeDefinitions(Instruction& anew, Value* old, BasicBlock* entry) {
    SSAUpdater updater;
    updater.Initialize(anew.getType(), anew.getName());
    updater.AddAvailableValue(entry, old);
    updater.AddAvailableValue(anew.getParent(), &anew);
    for (Use* use : to_vector(make_pointer_range(anew.uses()))) updater.RewriteUseAfterInsertions(*use);
  }

  const Kernel& kernel_;
  Function& function_;
  IRBuilder<> builder_;
  StorageAccess memory_;
  Region region_;
  SetVector<BasicBlock*> blocks_;
  ValueToValueMapTy copies_;
};

}  // namespace

Regions splitAtBarriers(Function& item, Signature& signature, bool check, LlvmPasses& passes, Remarks& remarks) {
  if (none_of(instructions(item), isBarrier)) {
    return {.list = {{.function = &item}}};
  }
  prepareForScheduling(item, passes);
  while (splitInductions(item, analyseGroup(item, signature))) {
  }
  limitCopies(analyseGroup(item, signature).schedule());
  const SmallVector<BasicBlock*> barriers = isolateBarriers(item);
  const Shapes group = analyseGroup(item, signature);

  Kernel kernel{item, signature, planCrossings(item, barriers, group, sizeof(kReturned))};
  for (const auto [number, block] : enumerate(barriers)) {
    kernel.barriers[block] = number;
    if (group.schedule().hasAllLanes(block)) continue;
    kernel.in_step = false;
    remarks.missed("regions", &block->front(), "some work-items may not reach this barrier, so each is tracked");
  }
  uint64_t saved_bytes = alignTo(kernel.crossings.saved_bytes, 8);
  if (check) {
    kernel.check_offset = saved_bytes;
    saved_bytes += alignTo(kernel.crossings.shared_bytes, 8);
  }
  signature.bytes_per_slot += saved_bytes;

  Regions regions{.in_step = kernel.in_step, .shared_bytes = kernel.crossings.shared_bytes};
  regions.list.push_back(RegionBuilder(kernel, 0).build(&item.getEntryBlock(), {}));
  for (const auto [block, restored] : zip(barriers, kernel.crossings.restored)) {
    regions.list.push_back(
        RegionBuilder(kernel, regions.list.size()).build(block->getSingleSuccessor(), restored.getArrayRef()));
  }
  remarks.applied("regions", nullptr, "split at barriers into " + Twine(regions.list.size()) + " regions");
  item.eraseFromParent();
  return regions;
}

}  // namespace plumbcl::compiler
