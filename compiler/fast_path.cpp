// The order of the fast path's passes.
#include "compiler/fast_path.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

#include "compiler/analysis/waiting.h"
#include "compiler/backend/split_masks.h"
#include "compiler/backend/vector_features.h"
#include "compiler/entry/entry.h"
#include "compiler/entry/group_layout.h"
#include "compiler/entry/local_atomics.h"
#include "compiler/entry/tallies.h"
#include "compiler/regions/aliasing.h"
#include "compiler/simplify/addresses.h"
#include "compiler/simplify/bind_inputs.h"
#include "compiler/simplify/block_copies.h"
#include "compiler/simplify/flatten.h"
#include "compiler/simplify/global_ids.h"
#include "compiler/simplify/interchange.h"
#include "compiler/simplify/known_arguments.h"
#include "compiler/simplify/launch_facts.h"
#include "compiler/simplify/private_layout.h"
#include "compiler/simplify/rounded_range.h"
#include "compiler/simplify/unroll.h"
#include "compiler/simplify/volatile_constants.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Until the split, LLVM takes the kernel for one thread's code. Only passes that keep the order of a barrier and the
// accesses around it, and that keep the control flow near what was written, may run.
constexpr StringLiteral kCleanKernel =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify";
constexpr StringLiteral kRotateLoops = "loop-mssa(loop-rotate,licm),instsimplify,simplifycfg,loop-simplify";
constexpr StringLiteral kUnrollKernel =
    "loop(loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce";
constexpr StringLiteral kCleanRegion =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),dse,instsimplify,simplifycfg,adce";
constexpr StringLiteral kCleanEntry =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),instcombine<no-verify-fixpoint>,"
    "early-cse<memssa>,simplifycfg,adce";

void verifyAfter(StringRef stage, const Module& module, const protocol::Tuning& tuning) {
  if (tuning.check_shapes && verifyModule(module, &errs())) reportFatalInternalError("invalid code after " + stage);
}

// A struct argument is then read where it lies, rather than copied for each work-item.
void markValueArgumentsConstant(Function& kernel, const protocol::KernelInfo& info) {
  for (Argument& argument : kernel.args()) {
    if (info.arguments[argument.getArgNo()].passing != protocol::Passing::Bytes) continue;
    argument.addAttr(Attribute::NoAlias);
    argument.addAttr(Attribute::ReadOnly);
  }
}

// OpenCL 1.2's atomic functions order nothing, yet locks are built from them without a fence. What such a lock guards
// must not be kept in a register across it.
void orderAtomicsOfLocks(Function& kernel) {
  if (findWait(kernel) == nullptr) return;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      update->setOrdering(AtomicOrdering::SequentiallyConsistent);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      exchange->setSuccessOrdering(AtomicOrdering::SequentiallyConsistent);
    }
  }
}

void simplifyKernel(Function& kernel, const protocol::KernelInfo& info, const protocol::VariantSpec& spec,
                    protocol::VariantInfo& variant, LlvmPasses& passes, Remarks& remarks) {
  constexpr unsigned kMostUnrollRounds = 3;
  const protocol::Facts& facts = spec.facts;
  applyLaunchFacts(kernel, facts);
  applyKnownArguments(kernel, info, facts, passes, remarks);
  dropVolatilityOfConstants(kernel, remarks);
  orderAtomicsOfLocks(kernel);
  passes.run(kernel, kCleanKernel);
  variant.hinges = findHinges(kernel, info, remarks);
  if ((!info.sees_groups || facts.local_size[0] != 0) && interchangeGridLoops(kernel, facts, passes, remarks)) {
    applyLaunchFacts(kernel, facts);
    variant.wants_long_groups = !info.sees_groups;
  }
  passes.run(kernel, kRotateLoops);
  bool again = true;
  for (unsigned round = 0; again && round < kMostUnrollRounds; ++round) {
    again = chooseLoopsToUnroll(kernel, passes, remarks);
    passes.run(kernel, kUnrollKernel);
  }
  removeRoundingLoop(kernel, spec, passes, remarks);
  expandBlockCopies(kernel);
}

// `lines` is the scope of the kernel's source lines.
void finishEntry(Function& entry, DISubprogram* lines, bool has_scalar_regions, const VectorUnit& unit,
                 LlvmPasses& passes, Remarks& remarks) {
  Module& module = *entry.getParent();
  for (Function& function : module) {
    if (function.hasLocalLinkage() && !function.hasFnAttribute(Attribute::NoInline))
      function.addFnAttr(Attribute::AlwaysInline);
  }
  passes.run(module, "globaldce,always-inline,globaldce");
  lowerLocalAtomics(entry, remarks);
  entry.setSubprogram(lines);
  pinMaskedLoads(entry);
  passes.run(entry, kCleanEntry);
  if (has_scalar_regions) {
    passes.run(entry, "loop-vectorize,slp-vectorizer");
    pinMaskedLoads(entry);
    passes.run(entry, "instcombine<no-verify-fixpoint>,simplifycfg");
  }
  splitMasks(entry, unit);
  passes.run(entry, "dce");
}

}  // namespace

protocol::VariantInfo buildFastPath(Function& kernel, const protocol::KernelInfo& info,
                                    const protocol::VariantSpec& spec, TargetMachine& machine) {
  Module& module = *kernel.getParent();
  const VectorUnit unit = vectorUnitOf(machine, spec.tuning.mimic_avx512);
  LlvmPasses passes(machine, kernel.getContext());
  Remarks remarks(spec.tuning);
  protocol::VariantInfo variant;

  DISubprogram* lines = kernel.getSubprogram();
  markValueArgumentsConstant(kernel, info);
  flatten(kernel, passes);
  useWholeVectorUnit(kernel, machine);
  simplifyKernel(kernel, info, spec, variant, passes, remarks);

  Signature signature;
  Function& item = bindInputs(kernel, info, spec.facts, signature);
  recogniseGlobalIds(item, signature, spec.facts, remarks);
  variant.may_wait = findWait(item) != nullptr;
  rootAddresses(item);
  if (!variant.may_wait) dropLocalVolatility(item);
  passes.run(item, "adce");
  if (!variant.may_wait) tallyAtomics(item, signature, info, spec.facts, remarks);
  layOutPrivateVariables(item, signature, remarks);
  passes.run(item, "instsimplify,adce");
  verifyAfter("simplification", module, spec.tuning);

  const Regions regions = splitAtBarriers(item, signature, spec.tuning.check_shapes, passes, remarks);
  verifyAfter("the split into regions", module, spec.tuning);
  separateObjects(regions, signature, info, spec.facts, remarks);
  for (const Region& region : regions.list) passes.run(*region.function, kCleanRegion);

  GroupLayout layout = chooseGroupLayout(regions, signature, info, spec.facts, remarks);
  if (!variant.may_wait) orientGroups(layout, regions, signature, spec.facts, unit, passes, remarks);
  variant.row_dimension = layout.dimension;
  variant.wants_long_groups |= !info.sees_groups && layout.dimension != 0;
  const RegionContext context{signature, layout, spec, info.sub_group_size, unit, passes, remarks};
  const auto code =
      map_to_vector(regions.list, [&](const Region& region) { return buildRegionCode(*region.function, context); });
  const KernelCode whole{info, spec.facts, signature, layout, regions, code};
  Function& entry = buildEntry(whole);
  verifyAfter("widening", module, spec.tuning);

  finishEntry(entry, lines, any_of(code, [](const RegionCode& region) { return region.width() == 1; }), unit, passes,
              remarks);
  whole.sizeFrame(variant);
  variant.width = whole.width();
  variant.remarks = remarks.take();
  return variant;
}

}  // namespace plumbcl::compiler
