// The reductions and scans that a whole sub-group reaches together. A scan doubles its reach at each step, and a
// reduction is the scan's last value, so that every work-item gets the same bits.
#include "kernel-lib/sub-group/lanes.h"
#include "kernel-lib/support/combine.h"

// The steps are written out, so that each shuffle has a constant distance.
#define DEFINE_OPERATION(T, operation)                                                    \
  HELPER T extend_##operation(T x, uint reach) {                                          \
    const T combined = combine_##operation(readLane(x, thisLane() - reach), x);           \
    return thisLane() >= reach ? combined : x;                                            \
  }                                                                                       \
  BUILTIN T sub_group_scan_inclusive_##operation(T x) {                                   \
    x = extend_##operation(x, 1);                                                         \
    x = extend_##operation(x, 2);                                                         \
    x = extend_##operation(x, 4);                                                         \
    if (laneCount() > 8) x = extend_##operation(x, 8);                                    \
    if (laneCount() > 16) x = extend_##operation(x, 16);                                  \
    return x;                                                                             \
  }                                                                                       \
  BUILTIN T sub_group_scan_exclusive_##operation(T x) {                                   \
    const T before = readLane(sub_group_scan_inclusive_##operation(x), thisLane() - 1);   \
    return thisLane() > 0 ? before : IDENTITY_##operation(T);                             \
  }                                                                                       \
  BUILTIN T sub_group_reduce_##operation(T x) {                                           \
    return readLane(sub_group_scan_inclusive_##operation(x), highestLane(activeLanes())); \
  }

EACH_TYPE(DEFINE_OPERATION, add)
EACH_TYPE(DEFINE_OPERATION, min)
EACH_TYPE(DEFINE_OPERATION, max)
