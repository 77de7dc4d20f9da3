// Taking numbers apart and putting them together. Every result is exact.
#pragma once

#include "kernel-lib/math/real.h"

// The number significand * 2^exponent.
typedef struct {
  real significand;
  real exponent;
} Split;

// The significand lies in [least, 2 * least), for a `least` from 1/2 to 1.
HELPER Split splitWithBias(real x, real least, real bias) {
  const word moved = bitsOf(x) + (bitsOf(R(1)) - bitsOf(least));
  const word fraction = moved & (bitsOf(kSmallestNormal) - 1);
  const real field = fromBits(moved >> kFractionBits | bitsOf(kIntegersFrom));
  return (Split){fromBits(fraction + bitsOf(least)), field - bias};
}

HELPER Split splitPositiveNormal(real x, real least) { return splitWithBias(x, least, kIntegersFrom + kExponentBias); }

// The exponent of zero, infinity, a negative number or NaN is its logarithm; the significand is then merely finite.
HELPER Split split(real x, real least) {
  real bias = kIntegersFrom + kExponentBias;
  if (RARELY(!isPositiveNormal(x))) {
    bias = x < kSmallestNormal ? bias + kFractionBits : -x;
    bias = x < 0 ? kNan : bias;
    bias = x == 0 ? kInfinity : bias;
    x *= kIntegersFrom;
  }
  return splitWithBias(x, least, bias);
}

BUILTIN real logb(real x) { return split(fabs(x), 1).exponent; }

BUILTIN int ilogb(real x) {
  const real exponent = logb(x);
  const int special = isNan(x) ? FP_ILOGBNAN : x == 0 ? FP_ILOGB0 : INT_MAX;
  return isFinite(exponent) ? (int)exponent : special;
}

BUILTIN real frexp(real x, int* exponent) {
  const Split parts = split(fabs(x), 0.5f);
  const bool ordinary = isFinite(parts.exponent);
  *exponent = (int)(ordinary ? parts.exponent : 0);
  return ordinary ? copysign(parts.significand, x) : x;
}

HELPER int nearestNormalExponent(int n) {
  return __builtin_elementwise_min(__builtin_elementwise_max(n, 1 - kExponentBias), (int)kExponentBias);
}

// The largest step comes last, so that an earlier one rounds only what that step turns into zero.
BUILTIN real ldexp(real x, int n) {
  const int third = nearestNormalExponent(n);
  const int second = nearestNormalExponent(n - third);
  const int first = nearestNormalExponent(n - third - second);
  return x * powerOfTwo(first) * powerOfTwo(second) * powerOfTwo(third);
}

BUILTIN real modf(real x, real* whole) {
  *whole = trunc(x);
  return copysign(fabs(x) == kInfinity ? 0 : x - trunc(x), x);
}

BUILTIN real fract(real x, real* whole) {
  *whole = floor(x);
  const real fraction = atMost(x - floor(x), 1 - kEpsilon / 2);
  return (x == 0) | (fabs(x) == kInfinity) ? copysign(R(0), x) : fraction;
}

BUILTIN real nextafter(real x, real y) {
  const real neighbour = fromBits((x < y) == (x > 0) ? bitsOf(x) + 1 : bitsOf(x) - 1);
  const real next = x == 0 ? copysign(fromBits(1), y) : neighbour;
  return isNan(x) | isNan(y) ? x + y : x == y ? y : next;
}

BUILTIN real nan(word code) {
  const word quiet = bitsOf(kSmallestNormal) / 2;
  return fromBits(bitsOf(kInfinity) | quiet | (code & (quiet - 1)));
}
