// Conversions to integers that stop at the ends of the range: saturate_int(x), saturate_uchar(x) and so on.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/cast.h"
#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/limits.h"

// The power of two just past an integer type's range.
#define PAST_HIGHEST(T) (2.0f * (HIGHEST(T) / 2 + 1))

#define DEFINE_FROM_INTEGER(N, To, From)                                                                \
  HELPER To##N saturate_##To(From##N x) {                                                               \
    const From##N low = (long)LOWEST(To) > (long)LOWEST(From) ? (From)LOWEST(To) : LOWEST(From);        \
    const From##N high = (ulong)HIGHEST(To) < (ulong)HIGHEST(From) ? (From)HIGHEST(To) : HIGHEST(From); \
    return CAST(To, N, __builtin_elementwise_min(__builtin_elementwise_max(x, low), high));             \
  }

// Rounds toward zero, and gives zero for NaN. `high` is the last number before the limit. It truncates to the highest
// integer unless that has more digits than From.
#define DEFINE_FROM_FLOAT(N, To, From, epsilon)                               \
  HELPER To##N saturate_##To(From##N x) {                                     \
    const From limit = PAST_HIGHEST(To);                                      \
    const From low = LOWEST(To);                                              \
    const From high = limit * (1 - epsilon / 2);                              \
    const From##N number = low == 0 ? x : x == x ? x : (From##N)0;            \
    const From##N raised = number > low ? number : (From##N)low;              \
    const To##N result = CAST(To, N, raised < high ? raised : (From##N)high); \
    if ((To)high == HIGHEST(To)) return result;                               \
    return CAST(To, N, x >= limit) ? (To##N)HIGHEST(To) : result;             \
  }

#define DEFINE_FROM_HALF(N, To) \
  HELPER To##N saturate_##To(half##N x) { return saturate_##To(CAST(float, N, x)); }

#define DEFINE_FROM_EACH_WIDTH(From, To) EACH_WIDTH(DEFINE_FROM_INTEGER, To, From)
#define DEFINE_SATURATE(To)                              \
  EACH_INTEGER(DEFINE_FROM_EACH_WIDTH, To)               \
  EACH_WIDTH(DEFINE_FROM_FLOAT, To, float, FLT_EPSILON)  \
  EACH_WIDTH(DEFINE_FROM_FLOAT, To, double, DBL_EPSILON) \
  EACH_WIDTH(DEFINE_FROM_HALF, To)

DEFINE_SATURATE(char)
DEFINE_SATURATE(uchar)
DEFINE_SATURATE(short)
DEFINE_SATURATE(ushort)
DEFINE_SATURATE(int)
DEFINE_SATURATE(uint)
DEFINE_SATURATE(long)
DEFINE_SATURATE(ulong)
