#include "compiler/reference/sub_group_sites.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/build_error.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr Primitive kSubGroupPrimitives[] = {Primitive::SubGroupBallot, Primitive::SubGroupShuffle,
                                             Primitive::SubGroupBarrier};

bool isSite(const Instruction& instruction) { return is_contained(kSubGroupPrimitives, calledPrimitive(instruction)); }

SetVector<Function*> functionsWithSites(const Module& module) {
  SetVector<Function*> callers;
  const auto add_callers = [&](Function* callee) {
    for (CallInst* call : callsTo(callee)) callers.insert(call->getFunction());
  };
  for (const Primitive primitive : kSubGroupPrimitives) add_callers(findPrimitive(module, primitive));
  // The list grows on the way.
  for (size_t next = 0; next < callers.size();) add_callers(callers[next++]);
  return callers;
}

void inlineInto(Function& kernel, const SetVector<Function*>& callees) {
  SmallVector<CallBase*> calls;
  for (Function* callee : callees) {
    copy_if(callsTo(callee), std::back_inserter(calls), [&](CallInst* call) { return call->getFunction() == &kernel; });
  }
  while (!calls.empty()) {
    CallBase& call = *calls.pop_back_val();
    if (!callees.contains(call.getCalledFunction())) continue;
    InlineFunctionInfo inlined;
    const InlineResult result = InlineFunction(call, inlined, false, nullptr, /*InsertLifetime=*/false);
    if (!result.isSuccess()) refuse(Twine("cannot inline a sub-group function: ") + result.getFailureReason());
    calls.append(inlined.InlinedCallSites);
  }
  keepReachable(*kernel.getParent(), {&kernel});
}

void convergeOnBackEdges(DominatorTree& dominators, LoopInfo& loops) {
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [](const BasicBlock* block) { return any_of(*block, isSite); })) continue;
    SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    BasicBlock* end = SplitBlockPredecessors(loop->getHeader(), latches, ".converge", &dominators, &loops);
    IRBuilder<> builder(end->getTerminator());
    callPrimitive(builder, Primitive::SubGroupBarrier);
  }
}

// Numbers the sites of `loop`, or of the whole function for null. An inner loop is taken whole at its header.
void number(const Loop* loop, ArrayRef<BasicBlock*> order, const LoopInfo& loops, SubGroupSites& sites) {
  for (const BasicBlock* block : order) {
    const Loop* innermost = loops.getLoopFor(block);
    if (innermost == loop) {
      for (const Instruction& site : make_filter_range(*block, isSite))
        sites.try_emplace(cast<CallInst>(&site), sites.size());
    } else if (loops.isLoopHeader(block) && innermost->getParentLoop() == loop) {
      number(innermost, order, loops, sites);
    }
  }
}

}  // namespace

SubGroupSites numberSubGroupSites(Function& kernel) {
  SubGroupSites sites;
  const SetVector<Function*> callers = functionsWithSites(*kernel.getParent());
  if (callers.empty()) return sites;
  inlineInto(kernel, callers);
  removeUnreachableBlocks(kernel);
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  convergeOnBackEdges(dominators, loops);
  number(nullptr, to_vector(ReversePostOrderTraversal<Function*>(&kernel)), loops, sites);
  return sites;
}

}  // namespace plumbcl::compiler
