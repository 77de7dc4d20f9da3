#include "compiler/simplify/unrotate.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr unsigned kMostDepth = 6;

// The block in which the way in and the way round now meet.
class Top {
 public:
  Top(BasicBlock& block, BasicBlock& guard, BasicBlock& latch) : block_(block), guard_(guard), latch_(latch) {}

  // A value that is `first` on the way in and `later` on the way round. Operations that the two share are done once.
  Value* merge(Value* first, Value* later, unsigned depth = 0) {
    if (first == later) return first;
    for (PHINode& phi : block_.phis()) {
      if (phi.getIncomingValueForBlock(&guard_) == first && phi.getIncomingValueForBlock(&latch_) == later) return &phi;
    }
    auto* a = dyn_cast<Instruction>(first);
    auto* b = dyn_cast<Instruction>(later);
    if (depth < kMostDepth && a != nullptr && b != nullptr && isa<CmpInst, CastInst, BinaryOperator>(a) &&
        !a->isIntDivRem() && a->isSameOperationAs(b)) {
      Instruction* both = a->clone();
      both->dropPoisonGeneratingAnnotations();
      for (Use& operand : both->operands())
        operand.set(merge(operand, b->getOperand(operand.getOperandNo()), depth + 1));
      both->insertInto(&block_, block_.end());
      return both;
    }
    return phi(first, later);
  }

  PHINode* phi(Value* first, Value* later) {
    PHINode* phi = PHINode::Create(first->getType(), 2);
    phi->insertInto(&block_, block_.begin());
    phi->addIncoming(first, &guard_);
    phi->addIncoming(later, &latch_);
    return phi;
  }

 private:
  BasicBlock& block_;
  BasicBlock& guard_;
  BasicBlock& latch_;
};

// Makes a comparison's branch take `wanted` when its left side is the lesser.
bool orient(BranchInst* branch, const BasicBlock* wanted) {
  if (branch == nullptr || !branch->isConditional() || !isa<ICmpInst>(branch->getCondition())) return false;
  auto* test = cast<ICmpInst>(cast<Instruction>(branch->getCondition())->clone());
  test->insertBefore(branch->getIterator());
  branch->setCondition(test);
  if (branch->getSuccessor(0) != wanted) {
    test->setPredicate(test->getInversePredicate());
    branch->swapSuccessors();
  }
  if (ICmpInst::isGT(test->getPredicate()) || ICmpInst::isGE(test->getPredicate())) test->swapOperands();
  return true;
}

}  // namespace

bool unrotate(Loop& loop) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  BasicBlock* before = loop.getLoopPreheader();
  BasicBlock* exit = loop.getExitBlock();
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch || exit == nullptr || exit->size() != 1)
    return false;
  BasicBlock* guard = before->getSinglePredecessor();
  BasicBlock* after = exit->getSingleSuccessor();
  if (guard == nullptr || after == nullptr || !is_contained(successors(guard), after)) return false;
  const auto canRunAlways = [](const Instruction& instruction) {
    return instruction.isTerminator() ||
           (!instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction));
  };
  auto* enter = dyn_cast<BranchInst>(guard->getTerminator());
  auto* repeat = dyn_cast<BranchInst>(latch->getTerminator());
  if (!all_of(*before, canRunAlways) || !orient(enter, before) || !orient(repeat, header)) return false;

  guard->splice(enter->getIterator(), before, before->begin(), before->getTerminator()->getIterator());
  BasicBlock* block = BasicBlock::Create(header->getContext(), "", header->getParent(), header);
  Top top(*block, *guard, *latch);
  for (PHINode& phi : make_early_inc_range(header->phis())) {
    phi.replaceAllUsesWith(top.phi(phi.getIncomingValueForBlock(before), phi.getIncomingValueForBlock(latch)));
    phi.eraseFromParent();
  }
  for (PHINode& phi : after->phis()) {
    phi.setIncomingValueForBlock(exit,
                                 top.merge(phi.getIncomingValueForBlock(guard), phi.getIncomingValueForBlock(exit)));
    phi.removeIncomingValue(guard);
  }
  Value* goes_on = top.merge(enter->getCondition(), repeat->getCondition());
  IRBuilder<> builder(block);
  builder.SetCurrentDebugLocation(repeat->getDebugLoc());
  builder.CreateCondBr(goes_on, header, exit);
  for (BranchInst* branch : {enter, repeat}) {
    builder.SetInsertPoint(branch);
    builder.CreateBr(block)->copyMetadata(*branch, LLVMContext::MD_loop);
    branch->eraseFromParent();
  }
  before->eraseFromParent();
  return true;
}

}  // namespace plumbcl::compiler
