#include "compiler/vectorize/prefetch.h"

#include "compiler/vectorize/cost.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "prefetch";
constexpr unsigned kLongestShortRow = 64;

Instruction* findGlobalAccess(ArrayRef<BasicBlock*> blocks, const Shapes& shapes, AccessPattern pattern) {
  for (BasicBlock* block : blocks) {
    for (Instruction& access : *block) {
      if (isPlainAccess(access) && getLoadStoreAddressSpace(&access) == kGlobal && patternOf(access, shapes) == pattern)
        return &access;
    }
  }
  return nullptr;
}

}  // namespace

unsigned choosePrefetchDistance(const Shapes& shapes, const GroupLayout& layout, Remarks& remarks) {
  if (!remarks.enabled(kPass)) return 0;
  const Schedule& schedule = shapes.schedule();
  for (const Loop* loop : schedule.loops()) {
    Instruction* column = findGlobalAccess(loop->getBlocks(), shapes, AccessPattern::Consecutive);
    if (column == nullptr || !sharesCacheLines(*column, *loop, shapes) ||
        findGlobalAccess(loop->getBlocks(), shapes, AccessPattern::Scattered) == nullptr)
      continue;
    remarks.applied(kPass, column, "what the next work-items need of each row is fetched ahead");
    return kPlumbItemGranule;
  }
  if (layout.row_length == layout.items || layout.row_length > kLongestShortRow || !schedule.loops().empty()) return 0;
  const auto blocks = map_to_vector(schedule.steps(), [](const Schedule::Step& step) { return step.block; });
  const Instruction* row = findGlobalAccess(blocks, shapes, AccessPattern::Consecutive);
  if (row == nullptr) return 0;
  remarks.applied(kPass, row, "what the next groups need of each row is fetched ahead");
  return 2 * layout.row_length;
}

}  // namespace plumbcl::compiler
