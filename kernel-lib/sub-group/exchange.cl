// Broadcasts, shuffles and rotations.
#include "kernel-lib/sub-group/lanes.h"

#define DEFINE_EXCHANGES(T)                                                                             \
  BUILTIN T sub_group_broadcast(T value, uint lane) { return readLane(value, lane); }                   \
  BUILTIN T sub_group_non_uniform_broadcast(T value, uint lane) { return readLane(value, lane); }       \
  BUILTIN T sub_group_broadcast_first(T value) { return readLane(value, lowestLane(activeLanes())); }   \
  BUILTIN T sub_group_shuffle(T value, uint lane) { return readLane(value, lane); }                     \
  BUILTIN T sub_group_shuffle_xor(T value, uint mask) { return readLane(value, thisLane() ^ mask); }    \
  BUILTIN T sub_group_shuffle_up(T value, uint delta) { return readLane(value, thisLane() - delta); }   \
  BUILTIN T sub_group_shuffle_down(T value, uint delta) { return readLane(value, thisLane() + delta); } \
  BUILTIN T sub_group_rotate(T value, int delta) { return readLane(value, thisLane() + delta); }        \
  BUILTIN T sub_group_clustered_rotate(T value, int delta, uint size) {                                 \
    return readLane(value, (thisLane() & -size) | ((thisLane() + delta) & (size - 1)));                 \
  }
EACH_TYPE(DEFINE_EXCHANGES)
