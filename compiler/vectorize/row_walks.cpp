#include "compiler/vectorize/row_walks.h"

#include "compiler/simplify/addresses.h"
#include "compiler/simplify/linear_form.h"
#include "compiler/simplify/unroll.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "unroll-rows";
constexpr size_t kMostInstructions = 80;
constexpr unsigned kBlockBytes = 16;

// What an iteration adds to the address; zero when that is not a constant.
int64_t bytesPerIteration(const RootedAddress& address, const Loop& loop) {
  LinearForm index;
  index.add(address.index, 1);
  uint32_t step = 0;
  for (const auto& [term, factor] : index.terms) {
    if (loop.isLoopInvariant(term)) continue;
    const auto* counter = dyn_cast<PHINode>(term);
    if (counter == nullptr || counter->getParent() != loop.getHeader()) return 0;
    LinearForm next;
    next.add(counter->getIncomingValueForBlock(loop.getLoopLatch()), 1);
    if (next.terms.size() != 1 || next.terms.lookup(term) != 1) return 0;
    step += factor * next.constant;
  }
  return loop.isLoopInvariant(address.root) ? static_cast<int32_t>(step) * static_cast<int64_t>(address.scale) : 0;
}

// The size of the elements that the load walks over; zero when it does no such thing.
int64_t walkedBytes(Instruction& load, const Loop& loop, const Shapes& shapes) {
  if (!isa<LoadInst>(load) || !isPlainAccess(load) || patternOf(load, shapes) < AccessPattern::Strided) return 0;
  const auto address = matchRootedAddress(*load.getOperand(0), load.getDataLayout());
  const int64_t bytes = load.getDataLayout().getTypeStoreSize(load.getType());
  return address && !load.getType()->isVectorTy() && bytesPerIteration(*address, loop) == bytes ? bytes : 0;
}

}  // namespace

bool unrollRowWalks(Function& region, const Shapes& shapes, LlvmPasses& passes, Remarks& remarks) {
  if (!remarks.enabled(kPass)) return false;
  const Schedule& schedule = shapes.schedule();
  bool found = false;
  for (Loop* loop : schedule.loops().getLoopsInPreorder()) {
    setUnrolling(*loop, "disable");
    // Loads are bundled within a block, so the loop must be just that and its latch.
    BasicBlock& body = *loop->getHeader();
    if (loop->getNumBlocks() > 2 || body.size() > kMostInstructions || schedule.stepOf(&body).branch_diverges) continue;
    for (Instruction& load : body) {
      const int64_t bytes = walkedBytes(load, *loop, shapes);
      if (bytes == 0) continue;
      setUnrolling(*loop, "count", std::min<unsigned>(kBlockBytes / bytes, 4));
      remarks.applied(kPass, &load, "each work-item reads several elements of its row at once");
      found = true;
    }
  }
  if (found) passes.run(region, "simplifycfg,loop-unroll<O2;no-peeling>,simplifycfg");
  return found;
}

}  // namespace plumbcl::compiler
