#include "runtime/checker/kernel/group_order.h"

namespace plumbcl::runtime {
namespace {

constexpr MemoryKind kBothMemories[] = {kGlobalMemory, kLocalMemory};

bool names(uint32_t fences, MemoryKind kind) {
  return (fences & (kind == kLocalMemory ? kPlumbLocalFence : kPlumbGlobalFence | kPlumbImageFence)) != 0;
}

ItemOrder::Atomics& atomicsOf(ItemOrder& item) {
  if (!item.atomics) item.atomics = std::make_unique<ItemOrder::Atomics>();
  return *item.atomics;
}

}  // namespace

GroupOrder::GroupOrder(CheckedLaunch& launch)
    : actor_mask_(launch.stamps.actorMask()),
      group_mask_(launch.stamps.groupMask()),
      format_(launch.stamps),
      launch_(launch) {
  if (launch.table.has_sub_group_operations) {
    sub_group_before_.resize(launch.execution.groupSize() / launch.execution.kernel.sub_group_size + 1);
  }
}

void GroupOrder::startGroup(uint64_t group) {
  group_ = group;
  now_ = group_bits_ = format_.ofGroup(group);
  time_ = fenced_before_ = fenced_ = old_copies_ = 0;
  before_ = publishable_ = plainly_before_ = {};
  has_accessed_ = {};
  fenced_for_other_groups_ = group_publishes_ = false;
  std::ranges::fill(sub_group_before_, before_);
  if (!known_.empty()) known_ = {};
  copies_.clear();
}

uint64_t GroupOrder::tick() {
  if (time_ < format_.lastTime()) now_ = group_bits_ | format_.ofTime(++time_);
  // When the clock has run out, what follows counts as ordered too.
  return time_ < format_.lastTime() ? time_ : time_ + 1;
}

void GroupOrder::updatePlainlyBefore() {
  for (const MemoryKind kind : kBothMemories) {
    // A barrier does not end a copy.
    plainly_before_[kind] =
        format_.ofTime(copies_.empty() ? before_[kind] : std::min(before_[kind], copies_.front().time));
  }
}

Stamp GroupOrder::stampOfCopy(const ItemOrder& item, uint32_t site) const {
  return group_bits_ | format_.ofTime(item.copy_time) | format_.ofLane(launch_.execution.groupSize()) |
         StampFormat::ofSite(site);
}

bool GroupOrder::isOrdered(Stamp earlier, const ItemOrder& item, MemoryKind kind, uint64_t address) const {
  const protocol::CheckSite& site = launch_.table.sites[format_.site(earlier)];
  const Publication access{format_.group(earlier), format_.lane(earlier), kind == kLocalMemory, format_.time(earlier)};
  const bool in_own_group = access.group == group_;
  if (in_own_group) {
    if (site.is_async) return std::ranges::find(copies_, access.before, &Copy::time) == copies_.end();
    if (access.before < before_[kind]) return true;
    const uint32_t size = launch_.execution.kernel.sub_group_size;
    const bool in_own_sub_group = !sub_group_before_.empty() && access.lane / size == item.lane / size;
    if (in_own_sub_group && access.before < sub_group_before_[item.lane / size][kind]) return true;
  }
  const bool is_atomic = site.kind != protocol::SiteKind::Read && site.kind != protocol::SiteKind::Write;
  for (const Knowledge* known :
       std::array<const Knowledge*, 2>{item.atomics ? &item.atomics->known : nullptr, &known_}) {
    if (known == nullptr) continue;
    // Whoever sees that it is the last to count itself in may reset the counter.
    if (is_atomic && known->hasRead(address)) return true;
    if (launch_.synchronisation.isOrdered(access, in_own_group, *known)) return true;
  }
  return false;
}

// A barrier is an acquire fence too.
void GroupOrder::shareKnowledge(ItemOrder& item) {
  known_.take(item.atomics->known, true);
  known_.take(item.atomics->pending, true);
}

void GroupOrder::notePublishable(uint64_t time, uint32_t fences, bool reaches_other_groups) {
  for (const MemoryKind kind : kBothMemories) {
    if (names(fences, kind) && has_accessed_[kind]) publishable_[kind] = time;
  }
  group_publishes_ = publishable_[kGlobalMemory] != 0;
  if ((reaches_other_groups && names(fences, kGlobalMemory)) || fenced_for_other_groups_) {
    fenced_before_ = publishable_[kGlobalMemory];
  }
}

void GroupOrder::passBarrier(uint32_t fences, bool reaches_other_groups) {
  // A fence and then a barrier order what a barrier with that fence would.
  fences |= fenced_;
  const uint64_t time = tick();
  for (const MemoryKind kind : kBothMemories) {
    if (names(fences, kind)) before_[kind] = time;
  }
  notePublishable(time, fences, reaches_other_groups);
  fenced_ = 0;
  fenced_for_other_groups_ = false;
  std::erase_if(copies_, [](const Copy& copy) { return copy.is_awaited; });
  old_copies_ = copies_.size();
  updatePlainlyBefore();
}

void GroupOrder::passSubGroupBarrier(uint32_t sub_group, uint32_t fences, bool reaches_other_groups) {
  fences |= fenced_;
  if (fences == 0) return;
  const uint64_t time = tick();
  for (const MemoryKind kind : kBothMemories) {
    if (names(fences, kind)) sub_group_before_[sub_group][kind] = time;
  }
  notePublishable(time, fences, reaches_other_groups);
}

void GroupOrder::fence(ItemOrder& item, const protocol::CheckSite& site, uint32_t fences) {
  ItemOrder::Atomics& atomics = atomicsOf(item);
  if (site.acquires) atomics.known.take(atomics.pending, site.reaches_other_groups);
  if (!site.releases) return;
  fenced_ |= fences;
  fenced_for_other_groups_ |= site.reaches_other_groups && names(fences, kGlobalMemory);
  for (const MemoryKind kind : kBothMemories) {
    if (!names(fences, kind)) continue;
    has_accessed_[kind] |= item.has_accessed[kind];
    const bool is_new = std::exchange(item.has_accessed[kind], false);
    ItemOrder::Fence& last = atomics.fences[kind];
    last = {is_new ? tick() : last.before, true, site.reaches_other_groups || (!is_new && last.reaches_other_groups)};
  }
}

void GroupOrder::release(ItemOrder& item, const protocol::CheckSite& site, uint64_t location) {
  std::array<ItemOrder::Fence, kMemoryKinds> fences{};
  if (item.atomics) fences = item.atomics->fences;
  std::array<Publication, 2 * kMemoryKinds> publications;
  size_t count = 0;
  for (const MemoryKind kind : kBothMemories) {
    ItemOrder::Fence& fence = fences[kind];
    if (site.releases) fence = {item.has_accessed[kind] ? tick() : fence.before, true, true};
    const auto publish = [&](uint32_t lane, uint64_t before, bool is_far) {
      if (before != 0)
        publications[count++] = {group_, lane, kind == kLocalMemory, before, is_far && site.reaches_other_groups};
    };
    publish(item.lane, fence.before, fence.reaches_other_groups);
    // In OpenCL C 1.x a barrier is a fence like any other.
    if (fence.reaches_other_groups || (site.is_legacy && kind == kGlobalMemory)) {
      publish(Publication::kWholeGroup, publishable_[kind], true);
    } else if (kind == kGlobalMemory && fenced_before_ != 0) {
      publish(Publication::kWholeGroup, fenced_before_, true);
    } else if (fence.is_set) {
      publish(Publication::kWholeGroup, publishable_[kind], false);
    }
  }
  const bool is_fenced = fences[kGlobalMemory].is_set || fences[kLocalMemory].is_set;
  if (count == 0 && (!is_fenced || !launch_.synchronisation.isInUse())) return;
  const std::array known{&atomicsOf(item).known, &known_};
  launch_.synchronisation.release(location, std::span(publications).first(count), known);
}

// OpenCL C 1.x has no way to say that an operation acquires, and code that works does not always fence after one.
void GroupOrder::acquire(ItemOrder& item, const protocol::CheckSite& site, uint64_t location) {
  ItemOrder::Atomics& atomics = atomicsOf(item);
  launch_.synchronisation.acquire(location, site.reaches_other_groups,
                                  site.acquires || site.is_legacy ? atomics.known : atomics.pending);
}

const GroupOrder::Copy& GroupOrder::startCopy(ItemOrder& item, uint32_t site, std::array<uint64_t, 3> arguments,
                                              uint64_t event) {
  const size_t index = old_copies_ + item.copies++;
  if (index == copies_.size()) {
    tick();
    copies_.push_back({site, arguments, event != 0 ? event : time_, time_});
    updatePlainlyBefore();
  }
  Copy& copy = copies_[index];
  copy.lanes.push_back(item.lane);
  item.copy_time = copy.time;
  return copy;
}

void GroupOrder::awaitCopies(std::span<const uint64_t> events) {
  for (Copy& copy : copies_) copy.is_awaited |= std::ranges::find(events, copy.event) != events.end();
}

}  // namespace plumbcl::runtime
