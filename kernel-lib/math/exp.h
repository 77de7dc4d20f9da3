// The exponentials: b^x = 2^n * b^r, where n is the integer nearest to x * log2(b) and a polynomial gives b^r.
//
// They have no rare path. Clamping x keeps n in range, and overflow and underflow happen in the last multiplication.
#pragma once

#include "kernel-lib/math/real.h"

// Past these in magnitude, e^x, 2^x and 10^x are infinite or zero.
static __constant real kExpLimit = FLOAT_OR_DOUBLE(110, 760);
static __constant real kExp2Limit = FLOAT_OR_DOUBLE(160, 1100);
static __constant real kExp10Limit = FLOAT_OR_DOUBLE(48, 330);

// The bias that scale() expects of an exponent.
enum { kScaleBias = 2 * kExponentBias };

// x * 2^n, in two halves because 2^n itself may not be a normal number.
HELPER real scale(real x, Integer n) {
  const word half_n = n.bits << (kFractionBits - 1);
  const word first = half_n & bitsOf(kInfinity);
  return x * fromBits(first) * fromBits(half_n + half_n - first);
}

// e^x * 2^shift, for |x| <= kExpLimit.
HELPER real shiftedExp(real x, int shift) {
  const Integer n = nearestInteger(x, M_LOG2E, kScaleBias + shift);
  return scale(expSeries(fma(n.value, -kLn2Low, fma(n.value, -kLn2High, x))), n);
}

// (e^x - 1) * 2^shift, where e^x * 2^shift is well within the normal numbers.
HELPER real shiftedExpm1(real x, int shift) {
  const Integer n = nearestInteger(x, M_LOG2E, kExponentBias + shift);
  const real r = fma(n.value, -kLn2Low, fma(n.value, -kLn2High, x));
  const real power = powerOfTwo(n);
  return fma(power, fma(r * r, expm1Tail(r), r), power - powerOfTwo(shift));
}

BUILTIN real exp(real x) { return shiftedExp(within(x, kExpLimit), 0); }

BUILTIN real exp2(real x) {
  x = within(x, kExp2Limit);
  const Integer n = nearestInteger(x, 1, kScaleBias);
  return scale(exp2Series(x - n.value), n);
}

BUILTIN real exp10(real x) {
  x = within(x, kExp10Limit);
  const Integer n = nearestInteger(x, M_LN10 / M_LN2, kScaleBias);
  return scale(exp10Series(fma(n.value, -kLog10Of2Low, fma(n.value, -kLog10Of2High, x))), n);
}

// Halving leaves room for the results just short of overflow.
BUILTIN real expm1(real x) {
  const real result = 2 * shiftedExpm1(atMost(atLeast(x, -40), FLOAT_OR_DOUBLE(89, 710)), -1);
  return fabs(x) < kEpsilon / 4 ? x : result;
}
