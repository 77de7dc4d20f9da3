#include "compiler/simplify/launch_facts.h"

#include <llvm/IR/InstIterator.h>

#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

ConstantRange between(uint64_t lowest, uint64_t highest) {
  return ConstantRange::getNonEmpty(APInt(64, lowest), APInt(64, highest + 1));
}

}  // namespace

ConstantRange rangeOf(Primitive query, unsigned dimension, const protocol::Facts& facts) {
  const uint64_t local_size = facts.local_size[dimension];
  const uint64_t most_local = local_size != 0 ? local_size : uint64_t{kPlumbMaxWorkGroupSize};
  const uint64_t most_global = facts.small_range ? protocol::kSmallLimit : UINT64_MAX;
  switch (query) {
    case Primitive::LocalId: return between(0, most_local - 1);
    case Primitive::LocalSize:
    case Primitive::EnqueuedLocalSize: return between(std::max<uint64_t>(local_size, 1), most_local);
    case Primitive::GlobalOffset: return between(0, facts.no_global_offset ? 0 : most_global);
    case Primitive::GlobalId: return between(0, most_global);
    case Primitive::GroupId: return between(0, most_global / std::max<uint64_t>(local_size, 1));
    default: return between(1, most_global);
  }
}

void applyLaunchFacts(Function& kernel, const protocol::Facts& facts) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    const std::optional<Primitive> query = calledPrimitive(instruction);
    if (!query || *query > Primitive::GlobalOffset) continue;
    const ConstantRange range = rangeOf(*query, dimensionOf(instruction), facts);
    if (const APInt* only = range.getSingleElement()) {
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), *only));
      instruction.eraseFromParent();
    } else if (!range.isFullSet()) {
      cast<CallInst>(instruction).addRangeRetAttr(range);
    }
  }
}

}  // namespace plumbcl::compiler
