#include "compiler/vectorize/trip_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/analysis/speculation.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "count-trips";

bool everyTerm(const SCEV* count, function_ref<bool(const Value&)> holds) {
  return !SCEVExprContains(count, [&](const SCEV* part) {
    const auto* term = dyn_cast<SCEVUnknown>(part);
    return term != nullptr && !holds(*term->getValue());
  });
}

// When only one end of the loop moves with the work-item, so does its length.
bool bothEndsVary(const BranchInst& exit, const Shapes& shapes) {
  const auto* test = dyn_cast<ICmpInst>(exit.getCondition());
  return test != nullptr &&
         none_of(test->operand_values(), [&](const Value* end) { return shapes.of(end).isUniform(); });
}

void leaveAfter(Loop& loop, BranchInst& exit, Value* count) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode* trip = builder.CreatePHI(count->getType(), 2);
  trip->addIncoming(ConstantInt::get(count->getType(), 0), loop.getLoopPreheader());
  builder.SetInsertPoint(&exit);
  trip->addIncoming(builder.CreateAdd(trip, ConstantInt::get(count->getType(), 1)), loop.getLoopLatch());
  exit.setCondition(
      builder.CreateICmp(loop.contains(exit.getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, trip, count));
}

}  // namespace

bool countTrips(Function& region, const Shapes& shapes, LlvmPasses& passes, Remarks& remarks) {
  SmallVector<BranchInst*> exits;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    const Loop* loop = shapes.schedule().loops()[step.block];
    if (!step.branch_diverges || loop == nullptr || !loop->isLoopExiting(step.block)) continue;
    auto* exit = cast<BranchInst>(step.block->getTerminator());
    if (bothEndsVary(*exit, shapes)) exits.push_back(exit);
  }
  if (exits.empty() || !remarks.enabled(kPass)) return false;

  bool changed = false;
  passes.withLoops(region, [&](LoopInfo& loops, ScalarEvolution& evolution) {
    const auto counts = map_to_vector(
        exits, [&](BranchInst* exit) { return evolution.getExitCount(loops[exit->getParent()], exit->getParent()); });
    SCEVExpander expander(evolution, "trips");
    for (const auto [exit, count] : zip(exits, counts)) {
      Loop& loop = *loops.getLoopFor(exit->getParent());
      Instruction* before = loop.getLoopPreheader()->getTerminator();
      if (isa<SCEVCouldNotCompute>(count) || !expander.isSafeToExpandAt(count, before) ||
          !everyTerm(count, [&](const Value& term) { return changesSteadily(term, shapes); }))
        continue;
      Value* value = expander.expandCodeFor(count, count->getType(), before);
      if (auto* instruction = dyn_cast<Instruction>(value)) guessUniform(*instruction);
      leaveAfter(loop, *exit, value);
      remarks.applied(kPass, exit, "neighbouring work-items go round this loop equally often");
      changed = true;
    }
  });
  return changed;
}

}  // namespace plumbcl::compiler
