#include "runtime/checker/allocations.h"

#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <mutex>

#include "runtime/checker/objects.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using Bytes = std::span<std::byte>;

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = kKiB * kKiB;
// As a pointer it is not canonical, and as a number it is unlikely.
constexpr std::byte kPattern{0xFB};
// The rest of a larger zone only absorbs, so that it costs no memory until then.
constexpr size_t kMaxPatternBytes = 16 * kMiB;
constexpr size_t kFreedPatternBytes = 64 * kKiB;
constexpr size_t kQuarantineCost = 256 * kMiB;

// How deep a sweep looks into each zone, and how many bytes it looks at in all.
struct Sweep {
  size_t depth;
  size_t budget;
};
constexpr Sweep kNearSweep{.depth = 64, .budget = 4 * kMiB};
constexpr Sweep kFullSweep{.depth = kMaxPatternBytes, .budget = 2 * kMiB};

// From the first byte that differs from the pattern to the last.
Bytes damagedPart(Bytes zone) {
  // The zones are no-access to memcheck, which has named the line that wrote them.
  VALGRIND_DISABLE_ERROR_REPORTING;
  const auto differs = [](std::byte byte) { return byte != kPattern; };
  Bytes damaged;
  if (!zone.empty() && (differs(zone[0]) || std::memcmp(zone.data(), zone.data() + 1, zone.size() - 1) != 0)) {
    const auto first = std::ranges::find_if(zone, differs);
    damaged = {first, std::find_if(zone.rbegin(), std::make_reverse_iterator(first), differs).base()};
  }
  VALGRIND_ENABLE_ERROR_REPORTING;
  return damaged;
}

struct Allocation : FreedAllocation {
  Bytes before;
  Bytes after;
  cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER;
  pid_t process = 0;
  bool was_freed = false;
  bool is_reported = false;

  HostFinding findingFor(FindingKind kind, Bytes damaged, const std::string& what) const {
    const int64_t offset = damaged.data() - bytes.data();
    const std::string last = std::to_string(offset + std::ssize(damaged) - 1);
    const std::string span =
        damaged.size() == 1 ? "offset " + last : "offsets " + std::to_string(offset) + " to " + last;
    return {{.kind = kind,
             .message = "the host wrote " + what + ", at " + span,
             .offset = offset,
             .size = damaged.size(),
             .object_size = bytes.size()},
            allocated_at};
  }
};

using Allocations = std::map<const std::byte*, Allocation>;

Allocation* containing(Allocations& allocations, const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = allocations.upper_bound(byte);
  if (after == allocations.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return byte < allocation.bytes.data() + allocation.bytes.size() ? &allocation : nullptr;
}

// Of a large block, little more than its address space is kept.
size_t quarantineCostOf(size_t size) { return 4 * kKiB + std::min(4 * size, kMiB) + size / 64; }

Bytes patternedPartOf(const Storage& freed) {
  return freed.bytes().first(std::min(freed.bytes().size(), kFreedPatternBytes));
}

class Registry {
 public:
  Allocations svm;
  Allocations buffers;
  Allocations freed;

  // Returns how many bytes it looked at.
  size_t checkZones(Allocation& allocation, size_t depth, DeferredFindings& findings) {
    if (allocation.is_reported) return kNearSweep.depth;
    const Bytes zone = allocation.after.first(std::min(depth, allocation.after.size()));
    const bool is_overrun = !damagedPart(zone).empty();
    const Bytes damaged = is_overrun                 ? damagedPart(allocation.after)
                          : depth > kNearSweep.depth ? damagedPart(allocation.before)
                                                     : Bytes();
    if (damaged.empty()) return zone.size();

    allocation.is_reported = true;
    // An overrun that crossed its whole zone goes on through its neighbours, which are not to blame.
    if (zone_was_crossed_ && !allocation.before.empty() && allocation.before[0] != kPattern) return zone.size();
    if (is_overrun && damaged.end() == allocation.after.end()) zone_was_crossed_ = true;
    const std::string side = is_overrun ? "past the end of " : "before the start of ";
    findings.add(allocation.findingFor(FindingKind::OutOfBounds, damaged, side + allocation.description()));
    return zone.size();
  }

  void sweepSvm(DeferredFindings& findings) {
    sweep(kNearSweep, near_cursor_, findings);
    sweep(kFullSweep, full_cursor_, findings);
  }

  // Moves to `evicted` what must then be destroyed, which needs another lock.
  void hold(Storage storage, std::list<Storage>& evicted, DeferredFindings& findings) {
    const size_t cost = quarantineCostOf(storage.bytes().size());
    evictDownTo(kQuarantineCost - std::min(cost, kQuarantineCost), evicted, findings);
    held_.push_back(std::move(storage));
    held_cost_ += cost;
  }

  void evictDownTo(size_t cost, std::list<Storage>& evicted, DeferredFindings& findings) {
    while (held_cost_ > cost) {
      checkFreed(held_.front(), findings);
      freed.erase(held_.front().data());
      held_cost_ -= quarantineCostOf(held_.front().bytes().size());
      evicted.splice(evicted.end(), held_, held_.begin());
    }
  }

  void checkQuarantine(DeferredFindings& findings) {
    for (const Storage& storage : held_) checkFreed(storage, findings);
  }

 private:
  void sweep(Sweep sweep, const std::byte*& cursor, DeferredFindings& findings) {
    auto next = svm.upper_bound(cursor);
    for (size_t left = svm.size(), spent = 0; left > 0 && spent < sweep.budget; --left, ++next) {
      if (next == svm.end()) next = svm.begin();
      spent += checkZones(next->second, sweep.depth, findings);
      cursor = next->first;
    }
  }

  void checkFreed(const Storage& storage, DeferredFindings& findings) {
    const Bytes damaged = damagedPart(patternedPartOf(storage));
    if (damaged.empty() || zone_was_crossed_) return;
    const Allocation& allocation = freed.at(storage.data());
    HostFinding found = allocation.findingFor(FindingKind::UseAfterFree, damaged,
                                              "to " + allocation.description() + " after freeing it");
    found.notes = {{"it was freed here", allocation.freed_at}};
    findings.add(std::move(found));
  }

  const std::byte* near_cursor_ = nullptr;
  const std::byte* full_cursor_ = nullptr;
  bool zone_was_crossed_ = false;
  // Oldest first.
  std::list<Storage> held_;
  size_t held_cost_ = 0;
};

scheduler::GlobalMutex registry_mutex;

// Needs the lock.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void poison(const Storage& storage) {
  const Bytes rest = storage.bytes().subspan(patternedPartOf(storage).size());
  const size_t page = getpagesize();
  const size_t lead = -reinterpret_cast<uintptr_t>(rest.data()) % page;
  if (rest.size() > kMiB) madvise(rest.data() + lead, (rest.size() - lead) / page * page, MADV_DONTNEED);
  std::ranges::fill(patternedPartOf(storage), kPattern);
}

Leak leakOf(const Allocation& allocation) {
  return {.what = "SVM allocation", .verb = "freed", .bytes = allocation.bytes.size(), .site = allocation.allocated_at};
}

}  // namespace

RedZones redZonesFor(size_t size, size_t alignment, Storage::Guard guard) {
  // Memcheck guards the start of a block by itself.
  const size_t before = RUNNING_ON_VALGRIND ? 0 : alignment;
  if (guard == Storage::Guard::Buffer) return {before, std::clamp<size_t>(size, 256, 64 * kKiB)};
  return {before, std::max({size, std::min(3 * size, 256 * kMiB), kKiB})};
}

void watchAllocation(Bytes bytes, RedZones zones, Storage::Guard guard) {
  const Allocation allocation{{bytes, guard == Storage::Guard::Svm, currentCallSite()},
                              {bytes.data() - zones.before, zones.before},
                              {bytes.data() + bytes.size(), std::min(zones.after, kMaxPatternBytes)},
                              CL_MEM_SVM_FINE_GRAIN_BUFFER,
                              getpid()};
  std::ranges::fill(allocation.before, kPattern);
  std::ranges::fill(allocation.after, kPattern);
  VALGRIND_RESIZEINPLACE_BLOCK(bytes.data(), bytes.size() + zones.after, bytes.size(), 0);
  const std::lock_guard lock(registry_mutex);
  (allocation.is_svm ? registry().svm : registry().buffers).emplace(bytes.data(), allocation);
}

void quarantine(Storage storage) noexcept {
  try {
    const CallSite site = currentCallSite();
    DeferredFindings findings;
    std::list<Storage> evicted;
    std::unique_lock lock(registry_mutex);
    auto entry = registry().svm.extract(storage.data());
    if (entry.empty()) entry = registry().buffers.extract(storage.data());
    registry().checkZones(entry.mapped(), kFullSweep.depth, findings);
    entry.mapped().freed_at = site;
    const Allocation allocation = entry.mapped();
    if (!RUNNING_ON_VALGRIND) {
      poison(storage);
      registry().hold(std::move(storage), evicted, findings);
      registry().freed.insert(std::move(entry));
    }
    lock.unlock();
    if (allocation.is_svm && !allocation.was_freed && allocation.process == getpid()) reportLeaks({leakOf(allocation)});
  } catch (const std::bad_alloc&) {
    reportUnchecked("out of memory, so freed memory is reused at once");
  }
}

bool emptyQuarantine() {
  DeferredFindings findings;
  std::list<Storage> evicted;
  const std::lock_guard lock(registry_mutex);
  registry().evictDownTo(0, evicted, findings);
  return !evicted.empty();
}

std::optional<SvmAllocation> findSvm(const void* address) {
  const std::lock_guard lock(registry_mutex);
  const Allocation* found = containing(registry().svm, address);
  return found ? std::optional(SvmAllocation{found->bytes, found->flags, found->allocated_at}) : std::nullopt;
}

void noteSvmFlags(const void* start, cl_svm_mem_flags flags) {
  const std::lock_guard lock(registry_mutex);
  if (Allocation* found = containing(registry().svm, start)) found->flags = flags;
}

void noteSvmFree(const void* start) {
  if (const std::optional<FreedAllocation> freed = findFreed(start)) {
    return report({{.kind = FindingKind::UseAfterFree, .message = freed->description() + " is freed a second time"},
                   currentCallSite(),
                   freed->hostNotes()});
  }
  const std::lock_guard lock(registry_mutex);
  if (Allocation* found = containing(registry().svm, start)) found->was_freed = true;
}

std::string FreedAllocation::description() const {
  return (is_svm ? "an SVM allocation of " : "a memory object of ") + bytesText(bytes.size());
}

std::optional<FreedAllocation> findFreed(const void* address) {
  const std::lock_guard lock(registry_mutex);
  const FreedAllocation* found = containing(registry().freed, address);
  return found ? std::optional(*found) : std::nullopt;
}

void checkSvmZones() {
  DeferredFindings findings;
  const std::lock_guard lock(registry_mutex);
  registry().sweepSvm(findings);
}

void checkZonesAt(const void* address) {
  DeferredFindings findings;
  const std::lock_guard lock(registry_mutex);
  for (Allocations* allocations : {&registry().svm, &registry().buffers}) {
    if (Allocation* found = containing(*allocations, address))
      registry().checkZones(*found, kFullSweep.depth, findings);
  }
}

void checkAllAllocations() {
  std::vector<Leak> leaks;
  {
    DeferredFindings findings;
    const pid_t process = getpid();
    const std::lock_guard lock(registry_mutex);
    for (Allocations* allocations : {&registry().svm, &registry().buffers}) {
      for (auto& [start, allocation] : *allocations) {
        registry().checkZones(allocation, kFullSweep.depth, findings);
        if (allocation.is_svm && allocation.process == process) leaks.push_back(leakOf(allocation));
      }
    }
    registry().checkQuarantine(findings);
  }
  std::erase_if(leaks, [](const Leak& leak) { return isInLibrary(leak.site); });
  reportLeaks(leaks);
}

}  // namespace plumbcl::runtime
