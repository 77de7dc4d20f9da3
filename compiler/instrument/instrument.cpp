// The order of instrumentation.
#include "compiler/instrument/instrument.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/waiting.h"
#include "compiler/fast_path.h"
#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/ir_utilities.h"
#include "compiler/lower/modules.h"
#include "compiler/reference/reference.h"
#include "compiler/simplify/flatten.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kOptimiseChecked =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,sroa,loop-mssa(licm),early-cse,simplifycfg,adce";
// Checks multiply a kernel's size. Past this many instructions, optimising it would take longer than a build may.
constexpr unsigned kMostOptimisedInstructions = 25'000;

void removeMarkers(Function& kernel) {
  for (CallInst* marker : findMarkers(kernel, Marker::Object)) replaceInstruction(*marker, marker->getArgOperand(0));
  for (CallInst* marker : findMarkers(kernel, Marker::Uninitialised)) {
    replaceInstruction(*marker, PoisonValue::get(marker->getType()));
  }
}

// The new kernel has no parameters: it loads them from PlumbCheckedItem::arguments.
Function& loadArguments(Function& kernel) {
  Function& moved = moveToSignature(kernel, FunctionType::get(kernel.getReturnType(), false));
  moved.setAttributes(AttributeList::get(kernel.getContext(), kernel.getAttributes().getFnAttrs(), {}, {}));
  IRBuilder<> builder(&moved.front(), moved.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  Value* words = loadAbiField(builder, builder.getPtrTy(), checkedItem(builder), offsetof(PlumbCheckedItem, arguments));
  for (Argument& parameter : kernel.args()) {
    parameter.replaceAllUsesWith(
        loadAbiField(builder, parameter.getType(), words, parameter.getArgNo() * sizeof(uint64_t)));
  }
  kernel.eraseFromParent();
  return moved;
}

protocol::VariantInfo buildChecked(Function& kernel, Instrumentation& shared) {
  Module& module = *kernel.getParent();
  recogniseAtomicIdioms(kernel);
  const bool may_wait = findWait(kernel) != nullptr || shared.keeps_variables;
  checkEverything(kernel, shared);
  removeMarkers(kernel);

  Function& item = loadArguments(kernel);
  for (Instruction& variable : item.front()) {
    if (!isa<AllocaInst>(variable) || !shared.keeps_variables) continue;
    IRBuilder<> builder(item.front().getTerminator());
    callMarker(builder, Marker::Pin, builder.getVoidTy(), &variable);
  }
  flatten(item, shared.passes);
  for (CallInst* pin : findMarkers(item, Marker::Pin)) pin->eraseFromParent();

  protocol::VariantInfo variant = buildReference(item);
  variant.may_wait = may_wait;
  Function& entry = *module.getFunction("plumb_reference");
  for (CallInst* marker : findMarkers(entry, Marker::Item)) replaceInstruction(*marker, entry.getArg(0));
  if (shared.keeps_variables || entry.getInstructionCount() > kMostOptimisedInstructions) {
    entry.addFnAttr(Attribute::OptimizeNone);
    entry.addFnAttr(Attribute::NoInline);
  } else {
    entry.addDereferenceableParamAttr(0, sizeof(PlumbCheckedItem));
    shared.passes.run(entry, kOptimiseChecked);
  }
  return variant;
}

}  // namespace

Instrumenter::Instrumenter(const protocol::Program& program, const protocol::KernelInfo& info,
                           const protocol::VariantSpec& spec, TargetMachine& machine, LLVMContext& context)
    : spec_(spec), machine_(machine), passes_(machine, context), shared_{info, passes_} {
  shared_.checks_all = spec.executor == protocol::Executor::Checked;
  shared_.keeps_variables = shared_.checks_all && program.for_debugger;
}

void Instrumenter::markSource(Function& kernel) { compiler::markSource(kernel, shared_); }

protocol::VariantInfo Instrumenter::build(Function& kernel) {
  if (!shared_.keeps_variables) stripNonLineTableDebugInfo(*kernel.getParent());
  inlineUsersFunctions(kernel, shared_);
  openBuiltins(kernel, shared_);
  promoteVariables(kernel, shared_);
  EliminateUnreachableBlocks(kernel);

  protocol::VariantInfo variant;
  if (shared_.checks_all) {
    variant = buildChecked(kernel, shared_);
  } else {
    guardAccesses(kernel, shared_);
    removeMarkers(kernel);
    variant = buildFastPath(kernel, shared_.kernel, spec_, machine_);
  }
  variant.check_table = protocol::encode(shared_.table);
  return variant;
}

}  // namespace plumbcl::compiler
