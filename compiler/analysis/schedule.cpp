#include "compiler/analysis/schedule.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool isUnlikely(const BasicBlock& block) {
  const BasicBlock* from = block.getSinglePredecessor();
  uint64_t taken = 0;
  uint64_t other = 0;
  if (from == nullptr || !extractBranchWeights(*from->getTerminator(), taken, other)) return false;
  if (from->getTerminator()->getSuccessor(0) != &block) std::swap(taken, other);
  return 100 * taken < other;
}

void makeReducible(Function& function, LlvmPasses& passes) {
  // FixIrreducible loses a phi's value from a block that it redirects for another edge, so it is shown no phis.
  passes.run(function, "reg2mem,fix-irreducible,mem2reg");
  // What is undefined on a path would count as uniform, yet could come out differently for each work-item.
  for (BasicBlock& block : function) {
    for (PHINode& phi : block.phis()) {
      for (Use& incoming : phi.incoming_values()) {
        if (isa<UndefValue>(incoming)) incoming.set(Constant::getNullValue(phi.getType()));
      }
    }
  }
}

}  // namespace

bool isIrreducible(Function& function) {
  const DominatorTree dominators(function);
  ReversePostOrderTraversal<const Function*> forward(&function);
  return containsIrreducibleCFG<const BasicBlock*>(forward, LoopInfo(dominators));
}

void prepareForScheduling(Function& function, LlvmPasses& passes) {
  passes.run(function, "lower-switch,unreachableblockelim");
  if (isIrreducible(function)) makeReducible(function, passes);
  passes.run(function, "loop-simplify,lcssa");
  DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    Instruction* branch = loop->getLoopLatch()->getTerminator();
    if (branch->getNumSuccessors() == 1) continue;
    SplitKnownCriticalEdge(branch, branch->getSuccessor(0) == loop->getHeader() ? 0 : 1,
                           CriticalEdgeSplittingOptions().setMergeIdenticalEdges().unsetPreserveLoopSimplify());
  }
  // An inner loop's exit may have been the latch of the loop around it.
  passes.run(function, "loop-simplify,lcssa");
}

Schedule::Schedule(Function& function) : dominators_(function), loops_(dominators_) {
  number(function);
  findRejoins();
  update();
}

// A preorder of the anchor tree keeps each loop, and all that a block dominates within its loop, contiguous. That is
// why a value's definition still dominates its uses when control follows the schedule.
void Schedule::number(Function& function) {
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> anchored;
  const ReversePostOrderTraversal<Function*> forward(&function);
  for (BasicBlock* block : drop_begin(forward)) {
    BasicBlock* anchor = dominators_[block]->getIDom()->getBlock();
    for (const Loop* loop = loops_[anchor]; loop != nullptr && !loop->contains(block); loop = loops_[anchor]) {
      anchor = loop->getLoopPreheader();
    }
    anchored[anchor].push_back(block);
  }
  SmallVector<std::pair<BasicBlock*, unsigned>> stack{{&function.getEntryBlock(), 0}};
  while (!stack.empty()) {
    const auto [block, anchor] = stack.pop_back_val();
    const unsigned index = indices_[block] = steps_.size();
    steps_.push_back(
        {.block = block, .anchor = anchor, .is_rare = index != 0 && (steps_[anchor].is_rare || isUnlikely(*block))});
    for (BasicBlock* child : reverse(anchored[block])) stack.emplace_back(child, index);
  }
}

// All lanes of the anchor arrive when no edge leaps over the block from in between.
void Schedule::findRejoins() {
  const unsigned end = steps_.size();
  // Earlier blocks with an edge to beyond the current one, as (source, target).
  SmallVector<std::pair<unsigned, unsigned>> leaps;
  for (unsigned index = 0; index < end; ++index) {
    Step& step = steps_[index];
    while (!leaps.empty() && leaps.back().second <= index) leaps.pop_back();
    step.rejoins_anchor = leaps.empty() || leaps.back().first < step.anchor;
    unsigned furthest = succ_empty(step.block) ? end : 0;
    for (const BasicBlock* target : successors(step.block)) furthest = std::max(furthest, indexOf(target));
    leaps.emplace_back(index, furthest);
  }
}

std::optional<unsigned> Schedule::next(unsigned from, ArrayRef<BasicBlock*> targets) const {
  std::optional<unsigned> first;
  if (!steps_[from].waiting.empty()) first = steps_[from].waiting.find_first();
  for (const BasicBlock* target : targets) first = std::min(first.value_or(UINT_MAX), indexOf(target));
  return first;
}

void Schedule::forEachOutcome(unsigned from, function_ref<void(ArrayRef<BasicBlock*>)> visit) const {
  const SmallVector<BasicBlock*, 2> targets(successors(steps_[from].block));
  visit({});
  if (steps_[from].branch_diverges) return visit(targets);
  for (BasicBlock* target : targets) visit(target);
}

// Returns whether a loop's header learnt something, which calls for another round.
bool Schedule::propagateWaiting() {
  bool again = false;
  for (unsigned index = 0; index < steps_.size(); ++index) {
    forEachOutcome(index, [&](ArrayRef<BasicBlock*> targets) {
      const std::optional<unsigned> following = next(index, targets);
      if (!following) return;
      SparseBitVector<> left = steps_[index].waiting;
      for (const BasicBlock* target : targets) left.set(indexOf(target));
      left.reset(*following);
      const bool grew = steps_[*following].waiting |= left;
      again |= grew && *following <= index;
    });
  }
  return again;
}

void Schedule::update() {
  for (Step& step : steps_) step.waiting.clear();
  while (propagateWaiting()) {
  }
  for (Step& step : steps_) step.deferred = step.blends = false;
  for (const Step& step : steps_) {
    for (const unsigned waiting : step.waiting) steps_[waiting].deferred = true;
    for (const BasicBlock* target : successors(step.block)) {
      steps_[indexOf(target)].blends |= step.waiting.test(indexOf(target));
    }
  }
  for (unsigned index = 1; index < steps_.size(); ++index) steps_[index].mask_source = findMaskSource(index);
}

unsigned Schedule::findMaskSource(unsigned index) const {
  const Step& step = steps_[index];
  if (loops_.isLoopHeader(step.block)) {
    const Loop* loop = loops_[step.block];
    SmallVector<BasicBlock*> exits;
    loop->getExitBlocks(exits);
    const bool thins_out = any_of(exits, [&](const BasicBlock* exit) { return step.waiting.test(indexOf(exit)); });
    return thins_out ? index : steps_[step.anchor].mask_source;
  }
  if (step.rejoins_anchor) return steps_[step.anchor].mask_source;
  if (step.deferred) return index;
  const unsigned source = stepOf(*pred_begin(step.block)).mask_source;
  const bool handed_over_whole = all_of(predecessors(step.block), [&](const BasicBlock* from) {
    return !stepOf(from).branch_diverges && stepOf(from).mask_source == source;
  });
  return handed_over_whole ? source : index;
}

}  // namespace plumbcl::compiler
