// The shuffles of cl_intel_subgroups, and its block reads and writes of buffers.
#include "kernel-lib/sub-group/lanes.h"

// The relative shuffles see two values as one row of twice the lanes. `delta` may differ between lanes, so a source
// cannot know which of its two values is wanted.
#define DEFINE_SHUFFLES(T)                                                                                 \
  BUILTIN T intel_sub_group_shuffle(T value, uint lane) { return readLane(value, lane); }                  \
  BUILTIN T intel_sub_group_shuffle_xor(T value, uint mask) { return readLane(value, thisLane() ^ mask); } \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                                  \
    const uint index = thisLane() + delta;                                                                 \
    const T from_current = readLane(current, index);                                                       \
    const T from_next = readLane(next, index);                                                             \
    return index < laneCount() ? from_current : from_next;                                                 \
  }                                                                                                        \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                                \
    return intel_sub_group_shuffle_down(previous, current, laneCount() - delta);                           \
  }
EACH_TYPE(DEFINE_SHUFFLES)

BUILTIN uint intel_sub_group_block_read(const __global uint* p) { return p[thisLane()]; }
BUILTIN void intel_sub_group_block_write(__global uint* p, uint data) { p[thisLane()] = data; }

// A block is a row of lanes for each component.
#define DEFINE_BLOCK_ACCESS(N, Half)                                                                                  \
  BUILTIN uint##N intel_sub_group_block_read##N(const __global uint* p) {                                             \
    return (uint##N)(intel_sub_group_block_read##Half(p), intel_sub_group_block_read##Half(p + N / 2 * laneCount())); \
  }                                                                                                                   \
  BUILTIN void intel_sub_group_block_write##N(__global uint* p, uint##N data) {                                       \
    intel_sub_group_block_write##Half(p, data.lo);                                                                    \
    intel_sub_group_block_write##Half(p + N / 2 * laneCount(), data.hi);                                              \
  }
DEFINE_BLOCK_ACCESS(2, )
DEFINE_BLOCK_ACCESS(4, 2)
DEFINE_BLOCK_ACCESS(8, 4)
