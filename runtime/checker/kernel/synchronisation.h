// What atomic operations and fences order.
//
// Vector clocks would be as long as the range. Instead each release is numbered and logged under the work-item or group
// whose accesses it publishes, and an acquire only notes the number of the latest release at its location. An access
// happens before a work-item's present if the work-item has acquired one of the releases that publish it.
//
// That is exact for one hand-over. Once a release has been passed on through a second location, every later acquire
// counts as having seen it, which can hide a race but never invents one.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace plumbcl::runtime {

// What a work-item or a group has acquired.
class Knowledge {
 public:
  bool empty() const { return seen_.empty(); }
  bool hasRead(uint64_t location) const { return seen_.contains(location); }
  // Moves all of `other` into this. Without `reaches_other_groups`, only what the own group released counts.
  void take(Knowledge& other, bool reaches_other_groups);

 private:
  friend class Synchronisation;

  // The number of the latest release seen, by any acquire and by one with the device's scope.
  struct Seen {
    uint64_t near = 0;
    uint64_t far = 0;
  };

  void add(uint64_t location, Seen seen);

  std::unordered_map<uint64_t, Seen> seen_;
  Seen latest_;
  // Locations that have news which the owner has not passed on.
  std::vector<uint64_t> unrelayed_;
};

// The accesses that a work-item or a whole group made to one kind of memory before some time.
struct Publication {
  static constexpr uint32_t kWholeGroup = UINT16_MAX;

  uint64_t group = 0;
  uint32_t lane = 0;
  bool is_local = false;
  uint64_t before = 0;
  bool reaches_other_groups = false;
};

// One for a launch. Any thread may call it.
class Synchronisation {
 public:
  // Until the first release, acquires mean nothing.
  bool isInUse() const { return releases_.load() != 0; }

  // Before the operation. What the releaser knows goes along.
  void release(uint64_t location, std::span<const Publication> publications, std::span<Knowledge* const> known);
  // After the operation.
  void acquire(uint64_t location, bool reaches_other_groups, Knowledge& known);

  // `access` has the time of the access in `before`.
  bool isOrdered(Publication access, bool in_own_group, const Knowledge& known) const;

 private:
  struct Release {
    uint64_t before;
    uint64_t location;
    uint64_t number;
    bool reaches_other_groups;
  };

  struct Location {
    uint64_t latest = 0;
    // Releases up to this number have been passed on.
    uint64_t relayed = 0;
  };

  static uint64_t keyOf(const Publication& publication) {
    return publication.group << 17 | publication.lane << 1 | (publication.is_local ? 1 : 0);
  }
  bool isPublished(const Publication& access, bool in_own_group, const Knowledge& known) const;

  std::atomic<uint64_t> releases_{0};
  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, Location> locations_;
  std::unordered_map<uint64_t, std::vector<Release>> logs_;
  uint64_t logged_ = 0;
};

}  // namespace plumbcl::runtime
