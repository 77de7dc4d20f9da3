// A stamp says who made an access, when and where, in one word:
//
//   | group | time | lane | site + 1 |
//
// A lane is a work-item's local linear id; the one after the last stands for the group's asynchronous copies. Time
// belongs to the group, which runs on one thread, and moves on whenever some of its work-items synchronise. So all that
// a group did before some time is one range of stamps. Zero is no access.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernel-lib/abi/launch.h"
#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

using Stamp = uint64_t;

class StampFormat {
 public:
  StampFormat(uint64_t groups, uint64_t group_size, uint64_t sites)
      : lane_shift_(std::bit_width(sites)),
        time_shift_(lane_shift_ + std::bit_width(group_size)),
        // The top bit stays clear, for kLocked.
        group_shift_(std::clamp<int>(63 - std::bit_width(groups), time_shift_, time_shift_ + kMostTimeBits)),
        is_usable_(std::bit_width(groups) + time_shift_ + kLeastTimeBits <= 63) {}

  // A writer holds a cell with this while it changes the memory.
  static constexpr Stamp kLocked = ~Stamp{0};

  // False for a range too large to number.
  bool isUsable() const { return is_usable_; }
  uint64_t lastTime() const { return (uint64_t{1} << (group_shift_ - time_shift_)) - 1; }

  Stamp ofGroup(uint64_t group) const { return group << group_shift_; }
  Stamp ofTime(uint64_t time) const { return time << time_shift_; }
  Stamp ofLane(uint64_t lane) const { return lane << lane_shift_; }
  static Stamp ofSite(uint32_t site) { return site + 1; }

  uint64_t group(Stamp stamp) const { return stamp >> group_shift_; }
  uint64_t time(Stamp stamp) const { return stamp >> time_shift_ & lastTime(); }
  uint32_t lane(Stamp stamp) const { return stamp % ofTime(1) >> lane_shift_; }
  uint32_t site(Stamp stamp) const { return stamp % ofLane(1) - 1; }

  Stamp groupMask() const { return -ofGroup(1); }
  // The bits that tell one work-item from another.
  Stamp actorMask() const { return groupMask() | (ofTime(1) - ofLane(1)); }

 private:
  static constexpr int kLeastTimeBits = 4;
  static constexpr int kMostTimeBits = 40;

  int lane_shift_;
  int time_shift_;
  int group_shift_;
  bool is_usable_;
};

// The size of a group along one dimension, where it is number `index`.
inline uint64_t localSize(const PlumbLaunch& launch, int dimension, uint64_t index) {
  const uint64_t enqueued = launch.enqueued_local_size[dimension];
  return std::min<uint64_t>(enqueued, launch.global_size[dimension] - index * enqueued);
}

inline WorkItemIds idsOf(const PlumbLaunch& launch, uint64_t group, uint64_t lane) {
  WorkItemIds ids{.dimensions = launch.work_dim};
  for (int d = 0; d < 3; ++d) {
    ids.group[d] = group % launch.num_groups[d];
    group /= launch.num_groups[d];
    const uint64_t size = localSize(launch, d, ids.group[d]);
    ids.local[d] = lane % size;
    lane /= size;
    ids.global[d] = launch.global_offset[d] + ids.group[d] * launch.enqueued_local_size[d] + ids.local[d];
  }
  return ids;
}

}  // namespace plumbcl::runtime
