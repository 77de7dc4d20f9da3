// What the sub-group functions share. A lane is a work-item's id in its sub-group, and a set of lanes is a uint.
#pragma once

#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/group.h"

enum { kMostLanes = 32 };

HELPER uint laneCount(void) { return __plumb_max_sub_group_size(); }
HELPER uint thisLane(void) { return (uint)localLinearId() & (laneCount() - 1); }

// `count` is from 1 to 32.
HELPER uint firstLanes(uint count) { return ~0u >> (kMostLanes - count); }
HELPER uint allLanes(void) { return firstLanes(laneCount()); }
HELPER uint activeLanes(void) { return __plumb_sub_group_ballot(1); }
HELPER uint lanesBefore(void) { return (1u << thisLane()) - 1; }
HELPER uint lanesThrough(void) { return (2u << thisLane()) - 1; }

// An empty set gives a number that is no lane.
HELPER uint lowestLane(uint lanes) { return __builtin_ctzg(lanes, kMostLanes); }
HELPER uint highestLane(uint lanes) { return kMostLanes - 1 - __builtin_clzg(lanes, kMostLanes); }

// The value that `lane % laneCount()` has.
#define DEFINE_READ_LANE(T)                                                             \
  HELPER T readLane(T value, uint lane) {                                               \
    const ulong bits = AS(UNSIGNED(T), value);                                          \
    const ulong low = __plumb_sub_group_shuffle(bits, lane);                            \
    const ulong high = sizeof(T) > 4 ? __plumb_sub_group_shuffle(bits >> 32, lane) : 0; \
    return AS(T, (UNSIGNED(T))(high << 32 | low));                                      \
  }
EACH_TYPE(DEFINE_READ_LANE)
