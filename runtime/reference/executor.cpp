// The reference executor: the unoptimised kernel, a work-item at a time and in order. It is the oracle for the fast
// path, so it is kept plain.

#include "runtime/launch/execution.h"
#include "runtime/reference/work_group.h"

namespace plumbcl::runtime {
namespace {

void runGroup(WorkGroup& group) {
  do {
    // Each sub-group runs until all its work-items are at a barrier or have finished.
    for (size_t index = 0; index < group.subGroupCount(); ++index) {
      const std::span<WorkItem> lanes = group.subGroup(index);
      do {
        for (WorkItem& item : lanes) group.advance(item);
      } while (group.completeSubGroupOperation(lanes));
    }
  } while (group.passBarrier());
}

}  // namespace

void runReference(const Execution& execution) {
  // Nothing has analysed this code, so any group may be waiting for an earlier one.
  const scheduler::Split split{.count = execution.groupCount(),
                               .order = scheduler::Order::Ascending,
                               .pace = &execution.pace,
                               .items_per_unit = execution.groupSize(),
                               .alone = execution.mustRunAlone()};
  scheduler::parallelFor(split, [&](scheduler::Range groups, scheduler::Arena& arena) {
    WorkGroup group(execution, /*yields=*/false);
    group.place(arena.reserve(group.bytes()));
    for (uint64_t index = groups.begin; index < groups.end; ++index) {
      group.createWorkItems(index);
      runGroup(group);
    }
  });
}

}  // namespace plumbcl::runtime
