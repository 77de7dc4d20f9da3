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

// A block is a row of lanes for each component. Only SPIR-V has blocks of other types than uint, or in local memory.
#define DEFINE_WIDE_BLOCK(T, read, write, N, Half)                                                        \
  BUILTIN T##N read##N(const T* p) { return (T##N)(read##Half(p), read##Half(p + N / 2 * laneCount())); } \
  BUILTIN void write##N(T* p, T##N data) {                                                                \
    write##Half(p, data.lo);                                                                              \
    write##Half(p + N / 2 * laneCount(), data.hi);                                                        \
  }
#define DEFINE_BLOCKS(T, read, write)                        \
  BUILTIN T read(const T* p) { return p[thisLane()]; }       \
  BUILTIN void write(T* p, T data) { p[thisLane()] = data; } \
  DEFINE_WIDE_BLOCK(T, read, write, 2, )                     \
  DEFINE_WIDE_BLOCK(T, read, write, 4, 2)                    \
  DEFINE_WIDE_BLOCK(T, read, write, 8, 4)                    \
  DEFINE_WIDE_BLOCK(T, read, write, 16, 8)
DEFINE_BLOCKS(uchar, intel_sub_group_block_read_uc, intel_sub_group_block_write_uc)
DEFINE_BLOCKS(ushort, intel_sub_group_block_read_us, intel_sub_group_block_write_us)
DEFINE_BLOCKS(uint, intel_sub_group_block_read, intel_sub_group_block_write)
DEFINE_BLOCKS(ulong, intel_sub_group_block_read_ul, intel_sub_group_block_write_ul)
