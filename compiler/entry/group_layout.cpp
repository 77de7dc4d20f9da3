#include "compiler/entry/group_layout.h"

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

bool isId(const Input& input, unsigned dimension) {
  return input == Input::of(Primitive::GlobalId, dimension) || input == Input::of(Primitive::LocalId, dimension);
}

// Copies of the regions, on which to try vectors along each dimension.
class Trial {
 public:
  Trial(const Regions& regions, const Signature& signature, const VectorUnit& unit, LlvmPasses& passes)
      : signature_(signature), unit_(unit) {
    for (const Region& region : regions.list) {
      Function& copy = *copies_.emplace_back(&cloneFunction(*region.function, "trial"));
      rootAddresses(copy);
      passes.run(copy, "adce");
      prepareForScheduling(copy, passes);
    }
  }
  Trial(const Trial&) = delete;
  ~Trial() { for_each(copies_, std::mem_fn(&Function::eraseFromParent)); }

  double costAlong(unsigned dimension) const {
    double total = 0;
    for (Function* copy : copies_) total += memoryCost(shapesAlong(*copy, dimension), unit_);
    return total;
  }

  // An access outside loops whose lanes are far apart, while its rows are not.
  Instruction* findCrossingAccess() const {
    const Shapes along = shapesAlong(*copies_.front(), 0);
    const Shapes down = shapesAlong(*copies_.front(), 1);
    for (Instruction& access : instructions(*copies_.front())) {
      if (!isPlainAccess(access) || along.schedule().loops()[access.getParent()] != nullptr) continue;
      if (patternOf(access, along) == AccessPattern::Strided && patternOf(access, down) == AccessPattern::Consecutive)
        return &access;
    }
    return nullptr;
  }

 private:
  Shapes shapesAlong(Function& copy, unsigned dimension) const {
    const auto parameters = map_to_vector(signature_.inputs, [&](const Input& input) {
      return isId(input, dimension) || input.kind == Input::Kind::Slot ? Shape::affine(1) : Shape::uniform();
    });
    return {copy, parameters, {.width = unit_.lanes(), .speculate = true}};
  }

  const Signature& signature_;
  const VectorUnit& unit_;
  SmallVector<Function*> copies_;
};

}  // namespace

void orientGroups(GroupLayout& layout, const Regions& regions, const Signature& signature, const protocol::Facts& facts,
                  const VectorUnit& unit, LlvmPasses& passes, Remarks& remarks) {
  constexpr StringLiteral kSwap = "swap-dimensions";
  constexpr StringLiteral kColumns = "walk-columns";
  constexpr unsigned kShortestRow = 8;
  const auto isCandidate = [&](unsigned dimension) {
    if (!layout.fused) return dimension > layout.dimension && facts.local_size[dimension] >= kShortestRow;
    return !signature.find(*regions.list.front().function, Input::of(Primitive::GlobalId, dimension))->use_empty();
  };
  const auto hasSubGroups = [](const Region& region) { return usesSubGroups(*region.function); };
  if ((!isCandidate(1) && !isCandidate(2)) || any_of(regions.list, hasSubGroups)) return;

  const Trial trial(regions, signature, unit, passes);
  const unsigned usual = layout.dimension;
  // Another dimension may turn out to be short, so it has to win clearly.
  double least = trial.costAlong(usual) / (layout.fused ? 3 : 2);
  for (const unsigned dimension : {1, 2}) {
    const double cost = isCandidate(dimension) && remarks.enabled(kSwap) ? trial.costAlong(dimension) : least;
    if (cost >= least) continue;
    least = cost;
    layout.dimension = dimension;
  }
  if (layout.dimension != usual) {
    if (!layout.fused) layout.row_length = facts.local_size[layout.dimension];
    remarks.applied(kSwap, nullptr,
                    "vectors lie along dimension " + Twine(layout.dimension) + ", in which accesses are consecutive");
  } else if (const Instruction* access =
                 layout.fused && remarks.enabled(kColumns) ? trial.findCrossingAccess() : nullptr) {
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
