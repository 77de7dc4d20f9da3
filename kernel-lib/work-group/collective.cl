// Work-group collective functions. Each work-item leaves its value in a word of its own; between two barriers the first
// work-item combines them, always in the same order.
//
// After the second barrier a work-item reads only its own word or the last one, and before the first it writes only its
// own. So one collective may follow another with no barrier between.
#include "kernel-lib/abi/launch.h"
#include "kernel-lib/support/combine.h"
#include "kernel-lib/support/group.h"
#include "kernel-lib/vector-data/access.h"

enum { kResultWord = kPlumbMaxWorkGroupSize };

#define WRITE(T, word, value) (__plumb_collective_memory()[word] = AS(UNSIGNED(T), (T)(value)))
#define READ(T, word) AS(T, (UNSIGNED(T))__plumb_collective_memory()[word])
#define READ_EIGHT(T, word) \
  AS(T##8, __builtin_convertvector(load8(__plumb_collective_memory() + (word)), JOIN(UNSIGNED(T), 8)))

// Runs `statement` once, when all have left their `x`, and has the others wait for it.
#define ON_FIRST_WORK_ITEM(T, x, statement) \
  WRITE(T, localLinearId(), x);             \
  __plumb_barrier();                        \
  if (localLinearId() == 0) statement;      \
  __plumb_barrier()

// Eight running totals side by side, since each addition to a single one would wait for the last.
#define DEFINE_REDUCTION(T, operation)                                                           \
  HELPER T total_##operation##_##T(size_t count) {                                               \
    T total = READ(T, 0);                                                                        \
    size_t i = 1;                                                                                \
    if (count >= 8) {                                                                            \
      T##8 eight = READ_EIGHT(T, 0);                                                             \
      for (i = 8; i + 8 <= count; i += 8) eight = combine_##operation(eight, READ_EIGHT(T, i));  \
      const T##4 four = combine_##operation(eight.lo, eight.hi);                                 \
      const T##2 two = combine_##operation(four.lo, four.hi);                                    \
      total = combine_##operation(two.lo, two.hi);                                               \
    }                                                                                            \
    for (; i < count; ++i) total = combine_##operation(total, READ(T, i));                       \
    return total;                                                                                \
  }                                                                                              \
  BUILTIN T work_group_reduce_##operation(T x) {                                                 \
    ON_FIRST_WORK_ITEM(T, x, WRITE(T, kResultWord, total_##operation##_##T(localLinearSize()))); \
    return READ(T, kResultWord);                                                                 \
  }

#define DEFINE_SCANS(T, operation)                                              \
  HELPER void scan_##operation##_##T(size_t count, bool inclusive) {            \
    T total = READ(T, 0);                                                       \
    if (!inclusive) WRITE(T, 0, IDENTITY_##operation(T));                       \
    for (size_t i = 1; i < count; ++i) {                                        \
      const T before = total;                                                   \
      total = combine_##operation(before, READ(T, i));                          \
      WRITE(T, i, inclusive ? total : before);                                  \
    }                                                                           \
  }                                                                             \
  BUILTIN T work_group_scan_inclusive_##operation(T x) {                        \
    ON_FIRST_WORK_ITEM(T, x, scan_##operation##_##T(localLinearSize(), true));  \
    return READ(T, localLinearId());                                            \
  }                                                                             \
  BUILTIN T work_group_scan_exclusive_##operation(T x) {                        \
    ON_FIRST_WORK_ITEM(T, x, scan_##operation##_##T(localLinearSize(), false)); \
    return READ(T, localLinearId());                                            \
  }

#define DEFINE_OPERATION(T, operation) DEFINE_REDUCTION(T, operation) DEFINE_SCANS(T, operation)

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

// Only SPIR-V has products, the bitwise and logical operations, and integers narrower than int.
#define EACH_ARITHMETIC(DO, ...) DO(__VA_ARGS__, add) DO(__VA_ARGS__, mul) DO(__VA_ARGS__, min) DO(__VA_ARGS__, max)
#define DEFINE_FOR_NUMBER(T) DEFINE_BROADCAST(T) EACH_ARITHMETIC(DEFINE_OPERATION, T)
#define DEFINE_FOR_INTEGER(T) \
  DEFINE_FOR_NUMBER(T) DEFINE_OPERATION(T, and) DEFINE_OPERATION(T, or) DEFINE_OPERATION(T, xor)
EACH_INTEGER(DEFINE_FOR_INTEGER)
DEFINE_FOR_NUMBER(float)
DEFINE_FOR_NUMBER(double)

// `convert` makes the operand of another operation of `x`.
#define DEFINE_THROUGH(T, operation, other, convert)                                                          \
  BUILTIN T work_group_reduce_##operation(T x) { return work_group_reduce_##other(convert); }                 \
  BUILTIN T work_group_scan_inclusive_##operation(T x) { return work_group_scan_inclusive_##other(convert); } \
  BUILTIN T work_group_scan_exclusive_##operation(T x) { return work_group_scan_exclusive_##other(convert); }

// A running sum in half would stop growing after 2,048 equal terms.
#define DEFINE_THROUGH_FLOAT(T, operation) DEFINE_THROUGH(T, operation, operation, (float)x)
EACH_ARITHMETIC(DEFINE_THROUGH_FLOAT, half)
DEFINE_BROADCAST(half)

// A product rather than `and`, whose identity is not 1.
DEFINE_THROUGH(int, logical_and, mul, x != 0)
DEFINE_THROUGH(int, logical_or, or, x != 0)
DEFINE_THROUGH(int, logical_xor, xor, x != 0)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
