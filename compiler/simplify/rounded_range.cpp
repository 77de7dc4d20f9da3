#include "compiler/simplify/rounded_range.h"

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

}  // namespace

void removeRoundingLoop(Function& kernel, const protocol::VariantSpec& spec, LlvmPasses& passes, Remarks& remarks) {
  constexpr StringLiteral kPass = "rounded-range";
  if (!spec.facts.small_range || !isWrapper(spec.kernel) || !remarks.enabled(kPass)) return;
  for (Instruction& step : make_filter_range(instructions(kernel), stepsByGlobalSize)) {
    remarks.applied(kPass, &step, "each work-item of a rounded range has one turn");
    // No range reaches this.
    step.replaceAllUsesWith(Constant::getAllOnesValue(step.getType()));
  }
  passes.run(kernel, "instcombine<no-verify-fixpoint>,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,adce");
}

}  // namespace plumbcl::compiler
