// Narrowing between floating-point types in each direction. The processor's rounding mode is never changed: a value is
// rounded to nearest, and then moved by one place if that went the wrong way.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/cast.h"
#include "kernel-lib/support/for_each.h"

typedef enum { kToNearestEven, kTowardZero, kUpward, kDownward } Rounding;

// Repeats a macro for each suffix that names a rounding mode.
#define EACH_ROUNDING(DO, ...)          \
  DO(_rte, kToNearestEven, __VA_ARGS__) \
  DO(_rtz, kTowardZero, __VA_ARGS__) DO(_rtp, kUpward, __VA_ARGS__) DO(_rtn, kDownward, __VA_ARGS__)

// `above` and `below` say on which side of the exact value `nearest` lies. Neighbouring numbers have neighbouring
// bits, also next to zero and infinity.
#define DEFINE_REDIRECT(N, T, Bits)                                                          \
  HELPER T##N redirect(T##N nearest, Bits##N above, Bits##N below, Rounding mode) {          \
    if (mode == kToNearestEven) return nearest;                                              \
    const Bits##N bits = AS(Bits##N, nearest);                                               \
    const Bits##N too_large = bits < (Bits)0 ? below : above;                                \
    const Bits##N wrong = mode == kTowardZero ? too_large : mode == kUpward ? below : above; \
    const u##Bits##N step = too_large ? (u##Bits##N)(-1) : (u##Bits##N)1;                    \
    const u##Bits##N neighbour = AS(u##Bits##N, nearest) + step;                             \
    return wrong ? AS(T##N, neighbour) : nearest;                                            \
  }
EACH_WIDTH(DEFINE_REDIRECT, half, short)
EACH_WIDTH(DEFINE_REDIRECT, float, int)
EACH_WIDTH(DEFINE_REDIRECT, double, long)

#define DEFINE_NARROW(N, name, To, Bits, From)                                        \
  HELPER To##N name(From##N x, Rounding mode) {                                       \
    const To##N nearest = CAST(To, N, x);                                             \
    const From##N back = CAST(From, N, nearest);                                      \
    return redirect(nearest, CAST(Bits, N, back > x), CAST(Bits, N, back < x), mode); \
  }
EACH_WIDTH(DEFINE_NARROW, roundToHalf, half, short, float)
EACH_WIDTH(DEFINE_NARROW, roundToFloat, float, int, double)

// x86 has no instruction from double to half. Going through float rounds only once if the float's last bit records
// whether anything was dropped.
#define DEFINE_DOUBLE_TO_HALF(N, ...)                                              \
  HELPER half##N roundToHalf(double##N x, Rounding mode) {                         \
    const float##N truncated = roundToFloat(x, kTowardZero);                       \
    const int##N inexact = CAST(int, N, CAST(double, N, truncated) != x);          \
    return roundToHalf(AS(float##N, AS(int##N, truncated) | (inexact & 1)), mode); \
  }
EACH_WIDTH(DEFINE_DOUBLE_TO_HALF)
