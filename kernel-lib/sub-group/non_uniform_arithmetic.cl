// Reductions and scans among any set of lanes. Each lane links to the member before it, and each step doubles the
// links' reach by following them. With every lane active, values combine in the same order as in arithmetic.cl.
#include "kernel-lib/sub-group/lanes.h"
#include "kernel-lib/support/combine.h"

HELPER uint memberBefore(uint members) { return highestLane(members & lanesBefore()); }
HELPER bool isLane(uint link) { return link < kMostLanes; }
HELPER uint thisCluster(uint size) { return firstLanes(size) << (thisLane() & -size); }

#define DEFINE_OPERATION(T, operation)                                                           \
  HELPER T scan_##operation(T x, uint members, uint most_members) {                              \
    uint link = memberBefore(members);                                                           \
    for (uint reach = 1; reach < most_members; reach *= 2) {                                     \
      const T combined = combine_##operation(readLane(x, link), x);                              \
      const uint farther = readLane(link, link);                                                 \
      x = isLane(link) ? combined : x;                                                           \
      link = isLane(link) ? farther : link;                                                      \
    }                                                                                            \
    return x;                                                                                    \
  }                                                                                              \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##operation(T x) {                              \
    return scan_##operation(x, activeLanes(), laneCount());                                      \
  }                                                                                              \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##operation(T x) {                              \
    const uint members = activeLanes();                                                          \
    const T before = readLane(scan_##operation(x, members, laneCount()), memberBefore(members)); \
    return isLane(memberBefore(members)) ? before : IDENTITY_##operation(T);                     \
  }                                                                                              \
  BUILTIN T sub_group_clustered_reduce_##operation(T x, uint size) {                             \
    size = __builtin_elementwise_min(size, laneCount());                                         \
    const uint members = activeLanes() & thisCluster(size);                                      \
    return readLane(scan_##operation(x, members, size), highestLane(members));                   \
  }                                                                                              \
  BUILTIN T sub_group_non_uniform_reduce_##operation(T x) {                                      \
    const uint members = activeLanes();                                                          \
    return readLane(scan_##operation(x, members, laneCount()), highestLane(members));            \
  }

EACH_TYPE(DEFINE_OPERATION, add)
EACH_TYPE(DEFINE_OPERATION, mul)
EACH_TYPE(DEFINE_OPERATION, min)
EACH_TYPE(DEFINE_OPERATION, max)
EACH_INTEGER(DEFINE_OPERATION, and)
EACH_INTEGER(DEFINE_OPERATION, or)
EACH_INTEGER(DEFINE_OPERATION, xor)

// The logical operations need only a ballot.
HELPER int logical_and(int predicate, uint lanes) { return (__plumb_sub_group_ballot(!predicate) & lanes) == 0; }
HELPER int logical_or(int predicate, uint lanes) { return (__plumb_sub_group_ballot(predicate) & lanes) != 0; }
HELPER int logical_xor(int predicate, uint lanes) {
  return __builtin_popcount(__plumb_sub_group_ballot(predicate) & lanes) & 1;
}

#define DEFINE_LOGICAL(operation)                                                                           \
  BUILTIN int sub_group_non_uniform_reduce_##operation(int predicate) { return operation(predicate, ~0u); } \
  BUILTIN int sub_group_non_uniform_scan_inclusive_##operation(int predicate) {                             \
    return operation(predicate, lanesThrough());                                                            \
  }                                                                                                         \
  BUILTIN int sub_group_non_uniform_scan_exclusive_##operation(int predicate) {                             \
    return operation(predicate, lanesBefore());                                                             \
  }                                                                                                         \
  BUILTIN int sub_group_clustered_reduce_##operation(int predicate, uint size) {                            \
    return operation(predicate, thisCluster(size));                                                         \
  }
DEFINE_LOGICAL(logical_and)
DEFINE_LOGICAL(logical_or)
DEFINE_LOGICAL(logical_xor)
