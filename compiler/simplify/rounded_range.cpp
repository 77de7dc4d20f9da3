#include "compiler/simplify/rounded_range.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool isWrapper(StringRef name) {
  return name.starts_with("_ZTSN4sycl") &&
         (name.contains("RoundedRangeKernel") || name.contains("__pf_kernel_wrapper"));
}

bool stepsByGlobalSize(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Add && any_of(instruction.operands(), [](const Value* operand) {
           const auto* call = dyn_cast<Instruction>(operand);
           return call != nullptr && calledPrimitive(*call) == Primitive::GlobalSize;
         });
}

// The body may do the same addition for its own ends, but then it still has something to write.
bool endsTurn(const Instruction& step, const LoopInfo& loops) {
  const BasicBlock* own = step.getParent();
  const Loop* loop = loops[own];
  const auto writes = std::mem_fn(&Instruction::mayWriteToMemory);
  if (loop == nullptr || std::any_of(step.getIterator(), own->end(), writes)) return false;
  df_iterator_default_set<const BasicBlock*> seen;
  seen.insert(loop->getOutermostLoop()->getHeader());
  return all_of(successors(own), [&](const BasicBlock* next) {
    return none_of(depth_first_ext(next, seen), [&](const BasicBlock* block) { return any_of(*block, writes); });
  });
}

}  // namespace

void removeRoundingLoop(Function& kernel, const protocol::VariantSpec& spec, LlvmPasses& passes, Remarks& remarks) {
  constexpr StringLiteral kPass = "rounded-range";
  if (!spec.facts.small_range || !isWrapper(spec.kernel) || !remarks.enabled(kPass)) return;
  const LoopInfo loops((DominatorTree(kernel)));
  for (Instruction& step : make_filter_range(instructions(kernel), stepsByGlobalSize)) {
    if (!endsTurn(step, loops)) continue;
    remarks.applied(kPass, &step, "each work-item of a rounded range has one turn");
    // No range reaches this.
    step.replaceAllUsesWith(Constant::getAllOnesValue(step.getType()));
  }
  passes.run(kernel, "instcombine<no-verify-fixpoint>,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,adce");
}

}  // namespace plumbcl::compiler
