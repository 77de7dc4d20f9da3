#include "runtime/checker/kernel/executor.h"

#include "runtime/checker/commands.h"
#include "runtime/checker/kernel/initialisation.h"
#include "runtime/checker/kernel/launch_accesses.h"
#include "runtime/checker/kernel/worker.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using protocol::Executor;

// What lastWriterOf() needs of a launch.
struct FinishedLaunch {
  std::string kernel;
  PlumbLaunch launch;
  std::shared_ptr<const protocol::CheckTable> table;
  StampFormat stamps;
  std::vector<SharedHistory> histories;
};

scheduler::GlobalMutex last_launch_mutex;

std::shared_ptr<const FinishedLaunch>& lastLaunch() {
  // Never destroyed, since kernels may run during exit.
  static auto* const last = new std::shared_ptr<const FinishedLaunch>;
  return *last;
}

void setLastLaunch(std::shared_ptr<const FinishedLaunch> launch) {
  const std::lock_guard lock(last_launch_mutex);
  lastLaunch().swap(launch);
}

CheckedLaunch& ownerOf(const PlumbCheckedLaunch* launch) {
  return *static_cast<CheckedLaunch*>(const_cast<PlumbCheckedLaunch*>(launch));
}

// No exception may pass through a kernel's frames.
template <typename Work>
void withoutThrowing(const Work& work) {
  try {
    work();
  } catch (const std::exception&) {
    reportUnchecked("the checker ran out of memory");
  }
}

WorkItemIds idsOfGlobal(const PlumbLaunch& launch, std::array<uint64_t, 3> global) {
  WorkItemIds ids{.global = global, .dimensions = launch.work_dim};
  for (int d = 0; d < 3; ++d) {
    ids.group[d] = (global[d] - launch.global_offset[d]) / launch.enqueued_local_size[d];
    ids.local[d] = (global[d] - launch.global_offset[d]) % launch.enqueued_local_size[d];
  }
  return ids;
}

template <typename Describe>
void raiseGuarded(CheckedLaunch& launch, uint32_t site, uint32_t object, const Describe& describe) {
  withoutThrowing([&] {
    const Tally::Key key{FindingKind::OutOfBounds, site, object};
    const std::lock_guard lock(launch.tally_mutex);
    if (!launch.tally.countRepeat(key)) launch.tally.reportFirst(key, describe());
  });
}

void locatePointer(const PlumbCheckedLaunch* launch, const plumb_u64* variables, plumb_u64 slot, plumb_u64 address,
                   PlumbPlace* place) {
  *place = {.offset = address, .extent = UINT64_MAX, .object = kPlumbSystemObject};
  withoutThrowing([&] { *place = ownerOf(launch).objects.locate(variables, slot, address); });
}

void keepPointer(const PlumbCheckedLaunch* launch, plumb_u64 slot, plumb_u64 address, plumb_u32 object,
                 plumb_u64 offset) {
  withoutThrowing([&] { ownerOf(launch).objects.keepPointer(slot, address, object, offset); });
}

void reportOutsideImage(const PlumbCheckedLaunch* base, PlumbCheckedItem* item, plumb_u32 site, plumb_u32 object, int x,
                        int y, int z, plumb_u64 id0, plumb_u64 id1, plumb_u64 id2) {
  CheckedLaunch& launch = ownerOf(base);
  const auto describe = [&] {
    return launch.wording.outsideImage({site, idsOfGlobal(launch.launch, {id0, id1, id2}), object}, {x, y, z});
  };
  if (item == nullptr) return raiseGuarded(launch, site, object, describe);
  static_cast<CheckedItem*>(item)->raise({FindingKind::OutOfBounds, site, object}, describe);
}

void reportOutOfBounds(const PlumbCheckedLaunch* base, plumb_u32 site, plumb_u32 object, plumb_u64 offset,
                       plumb_u64 bytes, plumb_u64 id0, plumb_u64 id1, plumb_u64 id2) {
  CheckedLaunch& launch = ownerOf(base);
  raiseGuarded(launch, site, object, [&] {
    return launch.wording.stray({site, idsOfGlobal(launch.launch, {id0, id1, id2}), object, offset, bytes});
  });
}

bool wantsRaces(const Execution& execution, const StampFormat& stamps) {
  if (execution.code.executor != Executor::Checked) return false;
  if (!enabledChecks().hasAny({FindingKind::Race, FindingKind::SameValueRace})) return false;
  if (!stamps.isUsable())
    reportUnchecked("kernel " + execution.kernel.name + " has too many work-items to check for races");
  return stamps.isUsable();
}

bool isDefined(const std::byte* address) {
  const std::shared_ptr<TrackedAllocation> allocation = findAllocation(address);
  const uint8_t* poison = allocation ? allocation->poison() : nullptr;
  return poison == nullptr || poison[address - allocation->bytes().data()] == 0;
}

// A worker's state is costly to make, so it outlives a range of groups.
class WorkerPool {
 public:
  explicit WorkerPool(CheckedLaunch& launch) : launch_(launch) {}

  void run(scheduler::Range groups, scheduler::Arena& arena) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(&all_.emplace_back(launch_));
    Worker* worker = idle_.back();
    idle_.pop_back();
    lock.unlock();
    worker->run(groups, arena);
    lock.lock();
    idle_.push_back(worker);
  }

  void reportRepeats() const {
    for (const Worker& worker : all_) worker.tally.reportRepeats();
  }

 private:
  CheckedLaunch& launch_;
  std::mutex mutex_;
  std::deque<Worker> all_;
  std::vector<Worker*> idle_;
};

}  // namespace

CheckedLaunch::CheckedLaunch(const Execution& unchecked)
    : PlumbCheckedLaunch{.launch = unchecked.launch,
                         .locate = locatePointer,
                         .keep_pointer = keepPointer,
                         .outside_image = reportOutsideImage,
                         .out_of_bounds = reportOutOfBounds},
      execution{unchecked.kernel, unchecked.code, launch, unchecked.arguments, unchecked.pace},
      table(*unchecked.code.checks),
      stamps(execution.groupCount(), execution.groupSize(), table.sites.size()),
      checks_races(wantsRaces(execution, stamps)),
      objects(execution, table, execution.code.executor == Executor::Checked, checks_races),
      host_copies(execution, table),
      wording(execution, table, objects) {
  places = objects.places();
}

std::optional<Executor> checkingExecutor(const std::string& kernel) {
  using enum FindingKind;
  const CheckSet checks = checksFor(kernel);
  if (checks.hasAny({Race, SameValueRace, BarrierDivergence, Uninitialized, Misaligned, ReadOnly, DivisionByZero,
                     SignedOverflow, InvalidConversion})) {
    return Executor::Checked;
  }
  return checks.hasAny({OutOfBounds, UseAfterFree}) ? std::optional(Executor::Guarded) : std::nullopt;
}

void runChecked(const Execution& execution) {
  // So that two launches' histories are not held at once.
  setLastLaunch(nullptr);
  CheckedLaunch launch(execution);
  if (execution.code.executor == Executor::Guarded) {
    runOptimised(launch.execution);
    noteLaunchReached(launch.objects.discoveredBytes());
    return launch.tally.reportRepeats();
  }

  addAccessFunctions(launch);
  addOrderingFunctions(launch);
  WorkerPool workers(launch);
  const scheduler::Split split{
      .count = execution.groupCount(),
      .order = execution.code.info.may_wait ? scheduler::Order::Ascending : scheduler::Order::Any,
      .pace = &execution.pace,
      .items_per_unit = execution.groupSize(),
      .alone = execution.mustRunAlone()};
  scheduler::parallelFor(split, [&](scheduler::Range groups, scheduler::Arena& arena) { workers.run(groups, arena); });
  launch.host_copies.writeBack();
  noteLaunchReached(launch.objects.discoveredBytes());
  workers.reportRepeats();
  if (wantsLaunchAccesses()) noteAccessesIn(launch.objects.histories());
  setLastLaunch(std::make_shared<FinishedLaunch>(FinishedLaunch{
      execution.kernel.name, execution.launch, execution.code.checks, launch.stamps, launch.objects.histories()}));
}

std::optional<Writer> lastWriterOf(const std::byte* address) {
  std::unique_lock lock(last_launch_mutex);
  const std::shared_ptr<const FinishedLaunch> last = lastLaunch();
  lock.unlock();
  if (!last) return std::nullopt;
  for (const auto& [bytes, history] : last->histories) {
    const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bytes.data());
    if (offset >= bytes.size()) continue;
    const Cells cells = history->cellsFrom(offset);
    Stamp stamp = *cells.first;
    // A plain write clears the updates before it, and the latest is in the second row if there is one.
    for (uint64_t row = Cells::kUpdates; cells.has_updates && row < Cells::kRows; ++row) {
      if (const Stamp update = cells.first[row * cells.row_length]; update != 0) stamp = update;
    }
    if (stamp == 0) continue;
    const protocol::CheckSite& site = last->table->sites[last->stamps.site(stamp)];
    return Writer{.kernel = last->kernel,
                  .where = site.chain.empty() ? SourceLocation{} : chainOf(site).front(),
                  .who = idsOf(last->launch, last->stamps.group(stamp), site.is_async ? 0 : last->stamps.lane(stamp)),
                  .is_atomic = site.kind != protocol::SiteKind::Write,
                  .type = site.written_type,
                  .is_defined = isDefined(address)};
  }
  return std::nullopt;
}

}  // namespace plumbcl::runtime
