// Work-group collective functions. Each work-item leaves its value in a word of its own; between two barriers the first
// work-item combines them in the order of their ids.
//
// After the second barrier a work-item reads only its own word or the last one, and before the first it writes only its
// own. So one collective may follow another with no barrier between.
#include "kernel-lib/abi/launch.h"
#include "kernel-lib/support/combine.h"
#include "kernel-lib/support/group.h"

enum { kResultWord = kPlumbMaxWorkGroupSize };

#define WRITE(T, word, value) (__plumb_collective_memory()[word] = AS(UNSIGNED(T), value))
#define READ(T, word) AS(T, (UNSIGNED(T))__plumb_collective_memory()[word])

// `step` runs for each i from 1 on, with `before` and `total` the combination of the values up to i - 1 and up to i.
#define COMBINE_IN_ORDER(T, operation, x, step, finish) \
  WRITE(T, localLinearId(), x);                         \
  __plumb_barrier();                                    \
  if (localLinearId() == 0) {                           \
    T total = READ(T, 0);                               \
    for (size_t i = 1; i < localLinearSize(); ++i) {    \
      const T before = total;                           \
      total = combine_##operation(before, READ(T, i));  \
      step;                                             \
    }                                                   \
    finish;                                             \
  }                                                     \
  __plumb_barrier()

#define DEFINE_OPERATION(T, operation)                                                            \
  BUILTIN T work_group_reduce_##operation(T x) {                                                  \
    COMBINE_IN_ORDER(T, operation, x, , WRITE(T, kResultWord, total));                            \
    return READ(T, kResultWord);                                                                  \
  }                                                                                               \
  BUILTIN T work_group_scan_inclusive_##operation(T x) {                                          \
    COMBINE_IN_ORDER(T, operation, x, WRITE(T, i, total), );                                      \
    return READ(T, localLinearId());                                                              \
  }                                                                                               \
  BUILTIN T work_group_scan_exclusive_##operation(T x) {                                          \
    COMBINE_IN_ORDER(T, operation, x, WRITE(T, i, before), WRITE(T, 0, IDENTITY_##operation(T))); \
    return READ(T, localLinearId());                                                              \
  }

// An id outside the group gives an undefined value, but no stray access.
#define DEFINE_BROADCAST(T)                                               \
  BUILTIN T work_group_broadcast(T value, size_t id) {                    \
    WRITE(T, localLinearId(), value);                                     \
    __plumb_barrier();                                                    \
    const T result = READ(T, id < localLinearSize() ? id : 0);            \
    __plumb_barrier();                                                    \
    return result;                                                        \
  }                                                                       \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) {           \
    return work_group_broadcast(value, y * __plumb_local_size(0) + x);    \
  }                                                                       \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
    return work_group_broadcast(value, x, z * __plumb_local_size(1) + y); \
  }

#define DEFINE_FOR_TYPE(T) \
  DEFINE_BROADCAST(T) DEFINE_OPERATION(T, add) DEFINE_OPERATION(T, min) DEFINE_OPERATION(T, max)
DEFINE_FOR_TYPE(int)
DEFINE_FOR_TYPE(uint)
DEFINE_FOR_TYPE(long)
DEFINE_FOR_TYPE(ulong)
DEFINE_FOR_TYPE(float)
DEFINE_FOR_TYPE(double)

// A running sum in half would stop growing after 2,048 equal terms.
#define DEFINE_THROUGH_FLOAT(operation)                                                                  \
  BUILTIN half work_group_reduce_##operation(half x) { return work_group_reduce_##operation((float)x); } \
  BUILTIN half work_group_scan_inclusive_##operation(half x) {                                           \
    return work_group_scan_inclusive_##operation((float)x);                                              \
  }                                                                                                      \
  BUILTIN half work_group_scan_exclusive_##operation(half x) { return work_group_scan_exclusive_##operation((float)x); }
DEFINE_THROUGH_FLOAT(add)
DEFINE_THROUGH_FLOAT(min)
DEFINE_THROUGH_FLOAT(max)
DEFINE_BROADCAST(half)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
