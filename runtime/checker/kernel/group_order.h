// Happens-before, as one running group sees it. An earlier access is ordered before a work-item's present if
//
//   - the work-item made it itself, or
//   - a barrier of the group or of their sub-group, with a fence for that kind of memory, lies between them, or
//   - it was part of an asynchronous copy that the group has waited for, or
//   - it was published by a release that the work-item, or its group before a barrier, has acquired.
#pragma once

#include <array>
#include <memory>

#include "runtime/checker/kernel/checked_launch.h"

namespace plumbcl::runtime {

// Indexes what is kept for each kind of memory that a fence can name.
enum MemoryKind { kGlobalMemory, kLocalMemory, kMemoryKinds };

// A work-item's part.
struct ItemOrder {
  struct Fence {
    // Its accesses before this time are released by its next atomic write.
    uint64_t before = 0;
    bool is_set = false;
    bool reaches_other_groups = false;
  };
  struct Atomics {
    Knowledge known;
    // What relaxed reads have seen, which an acquire fence makes known.
    Knowledge pending;
    std::array<Fence, kMemoryKinds> fences;
  };

  uint32_t lane = 0;
  // It has made an access that could race since it last released.
  std::array<bool, kMemoryKinds> has_accessed{};
  // How many asynchronous copies it has started since the last barrier, and the time of the latest.
  uint32_t copies = 0;
  uint64_t copy_time = 0;
  // Null until it uses a fence or acquires.
  std::unique_ptr<Atomics> atomics;
};

class GroupOrder {
 public:
  struct Copy {
    uint32_t site;
    std::array<uint64_t, 3> arguments;
    uint64_t event;
    uint64_t time = 0;
    std::vector<uint32_t> lanes;
    bool is_awaited = false;
  };

  explicit GroupOrder(CheckedLaunch& launch);

  void startGroup(uint64_t group);

  Stamp stampOf(const ItemOrder& item, uint32_t site) const {
    return now_ | format_.ofLane(item.lane) | StampFormat::ofSite(site);
  }
  Stamp stampOfCopy(const ItemOrder& item, uint32_t site) const;

  // The usual cases. Local memory's history outlives a group, so there another group's stamp means nothing.
  template <MemoryKind kind>
  bool isPlainlyOrdered(Stamp earlier, Stamp now) const {
    return earlier - group_bits_ < plainly_before_[kind] || ((earlier ^ now) & actor_mask_) == 0 || earlier == 0 ||
           (kind == kLocalMemory && !inOneGroup(earlier, now));
  }
  // All the others.
  bool isOrdered(Stamp earlier, const ItemOrder& item, MemoryKind kind, uint64_t address) const;
  bool inOneGroup(Stamp a, Stamp b) const { return ((a ^ b) & group_mask_) == 0; }

  // Call passOn() for each work-item at a barrier, and then one of these.
  void passOn(ItemOrder& item) {
    for (const MemoryKind kind : {kGlobalMemory, kLocalMemory}) has_accessed_[kind] |= item.has_accessed[kind];
    if (item.atomics) shareKnowledge(item);
  }
  void passBarrier(uint32_t fences, bool reaches_other_groups);
  void passSubGroupBarrier(uint32_t sub_group, uint32_t fences, bool reaches_other_groups);

  void fence(ItemOrder& item, const protocol::CheckSite& site, uint32_t fences);
  // Whether release() would do anything.
  bool mayRelease(const ItemOrder& item, const protocol::CheckSite& site, MemoryKind kind) const {
    return site.releases || item.atomics || (kind == kGlobalMemory && group_publishes_);
  }
  void release(ItemOrder& item, const protocol::CheckSite& site, uint64_t location);
  void acquire(ItemOrder& item, const protocol::CheckSite& site, uint64_t location);

  // Returns the copy that the work-item takes part in, which the first to arrive describes.
  const Copy& startCopy(ItemOrder& item, uint32_t site, std::array<uint64_t, 3> arguments, uint64_t event);
  void awaitCopies(std::span<const uint64_t> events);
  // Those that nobody has waited for, and of them those started since the last barrier.
  std::span<const Copy> pendingCopies() const { return copies_; }
  std::span<const Copy> newCopies() const { return pendingCopies().subspan(old_copies_); }

 private:
  // Returns a time that all accesses so far are before.
  uint64_t tick();
  void updatePlainlyBefore();
  void shareKnowledge(ItemOrder& item);
  void notePublishable(uint64_t time, uint32_t fences, bool reaches_other_groups);

  Stamp now_ = 0;
  Stamp group_bits_ = 0;
  // As a distance from group_bits_.
  std::array<Stamp, kMemoryKinds> plainly_before_{};
  const Stamp actor_mask_;
  const Stamp group_mask_;
  const StampFormat format_;

  CheckedLaunch& launch_;
  uint64_t group_ = 0;
  uint64_t time_ = 0;
  // Accesses before these times are ordered for the whole group, and for each sub-group.
  std::array<uint64_t, kMemoryKinds> before_{};
  std::vector<std::array<uint64_t, kMemoryKinds>> sub_group_before_;

  Knowledge known_;
  std::array<bool, kMemoryKinds> has_accessed_{};
  // The kinds of memory that some work-item has fenced since the last barrier, and whether for other groups.
  uint32_t fenced_ = 0;
  bool fenced_for_other_groups_ = false;
  // One work-item can release the group's accesses before these times: with a fence of its own, and without.
  std::array<uint64_t, kMemoryKinds> publishable_{};
  uint64_t fenced_before_ = 0;
  bool group_publishes_ = false;

  std::vector<Copy> copies_;
  size_t old_copies_ = 0;
};

}  // namespace plumbcl::runtime
