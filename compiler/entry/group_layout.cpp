#include "compiler/entry/group_layout.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir_utilities.h"
#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/cost.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool seesGroups(Function& region, const Signature& signature, const protocol::KernelInfo& info) {
  return usesSubGroups(region) || any_of(region.args(), [&](const Argument& parameter) {
           const Input& input = signature.inputs[parameter.getArgNo()];
           const bool is_local_argument =
               input.kind == Input::Kind::Argument && info.arguments[input.index].kind == protocol::ArgumentKind::Local;
           return !parameter.use_empty() &&
                  (input.asks(Primitive::LocalId) || input.asks(Primitive::GroupId) ||
                   input.asks(Primitive::LocalSize) || input.kind == Input::Kind::LocalVariable || is_local_argument);
         });
}

// An access outside loops whose lanes are far apart, while its rows are not.
Instruction* findCrossingAccess(Function& region, const Shapes& along, const Shapes& down) {
  for (Instruction& access : instructions(region)) {
    if (!isPlainAccess(access) || along.schedule().loops()[access.getParent()] != nullptr) continue;
    if (patternOf(access, along) == AccessPattern::Strided && patternOf(access, down) == AccessPattern::Consecutive)
      return &access;
  }
  return nullptr;
}

}  // namespace

void orientFusedGroups(GroupLayout& layout, Function& region, const Signature& signature, const VectorUnit& unit,
                       LlvmPasses& passes, Remarks& remarks) {
  constexpr StringLiteral kSwap = "swap-dimensions";
  constexpr StringLiteral kColumns = "walk-columns";
  if (signature.find(region, Input::of(Primitive::GlobalId, 1))->use_empty()) return;
  Function& trial = cloneFunction(region, "trial");
  const scope_exit discard([&] { trial.eraseFromParent(); });
  rootAddresses(trial);
  passes.run(trial, "adce");
  prepareForScheduling(trial, passes);
  const auto shapesAlong = [&](unsigned dimension) {
    const auto parameters = map_to_vector(signature.inputs, [&](const Input& input) {
      const bool advances = input == Input::of(Primitive::GlobalId, dimension) || input.kind == Input::Kind::Slot;
      return advances ? Shape::affine(1) : Shape::uniform();
    });
    return Shapes(trial, parameters, {.width = unit.lanes(), .speculate = true});
  };
  const Shapes along = shapesAlong(0);
  const Shapes down = shapesAlong(1);
  // Dimension 1 may turn out to be short, so it has to win clearly.
  if (remarks.enabled(kSwap) && 3 * memoryCost(down, unit) < memoryCost(along, unit)) {
    layout.dimension = 1;
    remarks.applied(kSwap, nullptr, "vectors lie along dimension 1, in which accesses are consecutive");
  } else if (const Instruction* access = findCrossingAccess(trial, along, down);
             access != nullptr && remarks.enabled(kColumns)) {
    layout.in_columns = true;
    remarks.applied(kColumns, access, "a vector goes down several rows, which share this access's cache lines");
  }
}

GroupLayout chooseGroupLayout(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                              const protocol::Facts& facts, Remarks& remarks) {
  constexpr StringLiteral kPass = "fuse-groups";
  if (!regions.hasBarriers() && remarks.enabled(kPass) &&
      !seesGroups(*regions.list.front().function, signature, info)) {
    remarks.applied(kPass, nullptr, "the kernel cannot tell groups apart, so neighbouring groups run as one");
    return {.fused = true};
  }
  const auto& size = facts.local_size;
  GroupLayout layout{
      .has_barriers = regions.hasBarriers(), .has_gaps = !regions.in_step, .items = size[0] * size[1] * size[2]};
  while (layout.items > 1 && size[layout.dimension] == 1) ++layout.dimension;
  layout.row_length = size[layout.dimension];
  return layout;
}

}  // namespace plumbcl::compiler
