#include "compiler/analysis/waiting.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using Instructions = SmallSetVector<const Instruction*, 16>;

template <typename Predicate>
void insertAll(Instructions& into, const Loop& loop, Predicate wanted) {
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (wanted(instruction)) into.insert(&instruction);
    }
  }
}

void insertUsers(Instructions& into, const Instruction& value, const Loop& loop) {
  for (const User* user : value.users()) {
    if (loop.contains(cast<Instruction>(user))) into.insert(cast<Instruction>(user));
  }
}

bool seesOtherWorkItems(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
}

// Whether what was read goes straight into a test for leaving the loop. A lock with a watchdog is still a lock.
bool decidesExit(Instructions affected, const Loop& loop) {
  for (size_t next = 0; next < affected.size(); ++next) {
    if (affected[next]->isTerminator() && loop.isLoopExiting(affected[next]->getParent())) return true;
    insertUsers(affected, *affected[next], loop);
  }
  return false;
}

// Grows `affected` to all in the loop that may depend on it, through operands, branches or memory.
void spread(Instructions& affected, const Loop& loop) {
  bool escaped = false;
  for (size_t next = 0; next < affected.size(); ++next) {
    const Instruction* instruction = affected[next];
    insertUsers(affected, *instruction, loop);
    if (escaped || !(instruction->isTerminator() || isa<StoreInst>(instruction))) continue;
    escaped = true;
    insertAll(affected, loop, [&](const Instruction& other) {
      return other.mayReadFromMemory() || (isa<PHINode>(other) && other.getParent() != loop.getHeader());
    });
  }
}

// Whether every iteration passes a test that changes as the loop runs, yet owes nothing to other work-items.
bool endsByItself(const Loop& loop, const Instructions& affected, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return loop.getLoopLatch() != nullptr && any_of(exiting, [&](const BasicBlock* block) {
           const Instruction* test = block->getTerminator();
           return !affected.contains(test) && !loop.isLoopInvariant(test->getOperand(0)) &&
                  dominators.dominates(block, loop.getLoopLatch());
         });
}

}  // namespace

const Instruction* findWait(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    Instructions affected;
    insertAll(affected, *loop, seesOtherWorkItems);
    if (affected.empty()) continue;
    if (decidesExit(affected, *loop)) return affected.front();
    spread(affected, *loop);
    if (!endsByItself(*loop, affected, dominators)) return affected.front();
  }
  return nullptr;
}

}  // namespace plumbcl::compiler
