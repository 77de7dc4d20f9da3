// The slow path of the race check, and the callbacks through which a checked kernel synchronises.
#include "runtime/checker/kernel/races.h"

namespace plumbcl::runtime {
namespace {

using protocol::SiteKind;

// More than a kernel would list. The count is the user's, and may be wrong.
constexpr int kMostEvents = 256;

bool isAtomic(const protocol::CheckSite& site) { return site.kind != SiteKind::Read && site.kind != SiteKind::Write; }

void fence(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 fences) {
  auto& item = *static_cast<CheckedItem*>(base);
  Worker& worker = *item.worker;
  if (worker.launch.checks_races)
    item.offload([&] { worker.order.fence(item.order, worker.launch.table.sites[site], fences); });
}

void afterAtomic(PlumbCheckedItem* base, plumb_u32 site, plumb_u8* address) {
  auto& item = *static_cast<CheckedItem*>(base);
  Worker& worker = *item.worker;
  if (!worker.launch.synchronisation.isInUse()) return;
  item.offload(
      [&] { worker.order.acquire(item.order, worker.launch.table.sites[site], reinterpret_cast<uint64_t>(address)); });
}

plumb_u64 startCopy(PlumbCheckedItem* base, plumb_u32 site, plumb_u64 to, plumb_u64 from, plumb_u64 count,
                    plumb_u64 event) {
  auto& item = *static_cast<CheckedItem*>(base);
  const std::array<uint64_t, 3> arguments{to, from, count};
  const GroupOrder::Copy* copy = nullptr;
  item.offload([&] { copy = &item.worker->order.startCopy(item.order, site, arguments, event); });
  if (copy->site != site || copy->arguments != arguments) {
    item.raise({FindingKind::BarrierDivergence, site},
               [&] { return item.worker->launch.wording.differentCopy(site, item.ids()); });
  }
  return copy->event;
}

void awaitCopies(PlumbCheckedItem* base, int count, const plumb_u64* events) {
  if (events == nullptr) return;
  static_cast<CheckedItem*>(base)->worker->order.awaitCopies(
      {events, static_cast<size_t>(std::clamp(count, 0, kMostEvents))});
}

}  // namespace

void examineConflict(const MemoryAccess& access, Stamp earlier, bool same_value) {
  CheckedItem& item = access.item;
  const CheckedLaunch& launch = item.worker->launch;
  const uint32_t other_site = launch.stamps.site(earlier);
  const protocol::CheckSite& site = launch.table.sites[access.site];
  const protocol::CheckSite& other = launch.table.sites[other_site];
  const bool in_own_group = launch.stamps.group(earlier) == item.worker->group;
  // An atomic operation is only atomic within its scope.
  if (isAtomic(site) && isAtomic(other) && (in_own_group || (site.reaches_other_groups && other.reaches_other_groups)))
    return;
  // A work-item that is alone in its group makes the group's copies itself.
  if (in_own_group && site.is_async && launch.execution.groupSize() == 1) return;

  const FindingKind finding = same_value ? FindingKind::SameValueRace : FindingKind::Race;
  if (same_value && !enabledChecks().has(finding)) return;
  const MemoryKind kind = access.memory.space == Space::Local ? kLocalMemory : kGlobalMemory;
  if (item.worker->order.isOrdered(earlier, item.order, kind, reinterpret_cast<uint64_t>(access.address))) return;

  item.raise({finding, std::max(access.site, other_site), std::min(access.site, other_site)}, [&] {
    const uint32_t lane = other.is_async ? 0 : launch.stamps.lane(earlier);
    return launch.wording.race(access.attempt(), {other_site, idsOf(launch.launch, launch.stamps.group(earlier), lane)},
                               same_value);
  });
}

void addOrderingFunctions(PlumbCheckedLaunch& launch) {
  launch.fence = fence;
  launch.after_atomic = afterAtomic;
  launch.start_copy = startCopy;
  launch.await_copies = awaitCopies;
}

}  // namespace plumbcl::runtime
