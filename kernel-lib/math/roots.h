// rsqrt, cbrt and hypot.
#pragma once

#include "kernel-lib/math/parts.h"

// Halving the bits of a positive normal number roughly halves its logarithm: x * guess^2 lies between 3/4 and 27/32.
HELPER real guessRsqrt(real x) { return fromBits(bitsOf(R(0.875)) + bitsOf(R(1)) / 2 - bitsOf(x) / 2); }

// Multiplications outrun a square root and a division, most of all in wide vectors.
BUILTIN real rsqrt(real x) {
  const real guess = guessRsqrt(x);
  real y = guess * rsqrtSeries(x * guess * guess);
  const real error = fma(-x * y, y, R(1));
  y = fma(y * error, fma(error, R(0.375), R(0.5)), y);
  if (!IS_FLOAT) y = fma(y / 2, fma(-x * y, y, R(1)), y);
  if (RARELY(!isPositiveNormal(x))) y = 1 / sqrt(x);
  return y;
}

// With |x| = m * 2^(3 n + rest), a polynomial estimates the root of m * 2^rest, and one step of Halley's method triples
// its digits.
BUILTIN real cbrt(real x) {
  const Split parts = split(fabs(x), M_SQRT1_2);
  const Integer n = nearestInteger(parts.exponent, 1.0 / 3, kExponentBias);
  const real rest = fma(n.value, R(-3), parts.exponent);
  const real cube = parts.significand * fma(rest, fma(rest, R(0.25), R(0.75)), R(1));
  const real root_of_power = fma(rest, fma(rest, R(0.0268107879), R(0.2331102620)), R(1));
  const real y = cbrtSeries(parts.significand - 1) * root_of_power;
  const real excess = fma(y * y, y, -cube);
  const real root = fma(-y, excess / fma(cube, R(3), excess + excess), y) * powerOfTwo(n);
  return isFinite(parts.exponent) ? copysign(root, x) : x;
}

// For when the squares overflow or lose digits to underflow.
SLOW_PATH real scaledHypot(real x, real y) {
  if (fabs(x) == kInfinity || fabs(y) == kInfinity) return kInfinity;
  const int step = FLOAT_OR_DOUBLE(90, 600);
  const int exponent = fabs(x) + fabs(y) < 1 ? step : -step;
  x *= powerOfTwo(exponent);
  y *= powerOfTwo(exponent);
  return sqrt(fma(x, x, y * y)) * powerOfTwo(-exponent);
}

BUILTIN real hypot(real x, real y) {
  const real sum = fma(x, x, y * y);
  real result = sqrt(sum);
  // The margin is for -cl-denorms-are-zero, under which the smaller square may vanish.
  if (RARELY(!isFiniteFrom(sum, kSmallestNormal / kEpsilon))) {
    if (RARELY((x != 0) | (y != 0))) result = scaledHypot(x, y);
  }
  return result;
}
