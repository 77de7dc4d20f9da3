// OpenCL C 1.x has no atomic load, so two idioms read with a plain one what others update atomically:
//
//   do old = *p; while (atomic_cmpxchg(p, old, f(old)) != old);      a guess, which the exchange then confirms
//   while (*(volatile global int*)flag == 0) {}                      a wait
//
// Both work on every device. Their loads become atomic here, so that they do not count as racing with the updates.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The loads whose value reaches `value` through instructions that `passes` allows.
SmallVector<LoadInst*> loadsBehind(Value* value, function_ref<bool(const Instruction&)> passes) {
  SmallVector<LoadInst*> loads;
  SmallSetVector<Value*, 8> seen;
  seen.insert(value);
  for (size_t next = 0; next < seen.size(); ++next) {
    auto* instruction = dyn_cast<Instruction>(seen[next]);
    if (auto* load = dyn_cast_if_present<LoadInst>(instruction)) {
      loads.push_back(load);
      // For a debugger, variables stay in memory.
      auto* variable = dyn_cast<AllocaInst>(load->getPointerOperand()->stripPointerCasts());
      if (variable == nullptr) continue;
      for (User* user : variable->users()) {
        if (isa<StoreInst>(user)) seen.insert(user->getOperand(0));
      }
    } else if (instruction != nullptr && passes(*instruction)) {
      seen.insert_range(instruction->operand_values());
    }
  }
  return loads;
}

void makeAtomic(LoadInst& load) {
  const Type* type = load.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const Value* root = getUnderlyingObject(load.getPointerOperand(), /*MaxLookup=*/0);
  if (load.isAtomic() || type->isVectorTy() || (bits != 32 && bits != 64) || load.getAlign() < bits / 8) return;
  if (isa<AllocaInst>(root) || isMarker(*root, Marker::Uninitialised)) return;
  load.setAtomic(AtomicOrdering::Monotonic);
  setNote(load, {.is_legacy = true});
}

}  // namespace

void recogniseAtomicIdioms(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      const auto keepsBits = [](const Instruction& step) { return isa<PHINode, CastInst, FreezeInst>(step); };
      for (LoadInst* load : loadsBehind(exchange->getCompareOperand(), keepsBits)) makeAtomic(*load);
    }
    const auto* branch = dyn_cast<BranchInst>(&instruction);
    const Loop* loop = loops[instruction.getParent()];
    if (branch == nullptr || loop == nullptr || !loop->isLoopExiting(branch->getParent())) continue;
    const auto computes = [&](const Instruction& step) { return loop->contains(&step) && !step.mayReadFromMemory(); };
    for (LoadInst* load : loadsBehind(branch->getCondition(), computes)) {
      if (load->isVolatile() && loop->contains(load)) makeAtomic(*load);
    }
  }
}

}  // namespace plumbcl::compiler
