// The powers: x^y = e^(y ln(x)). The exponential magnifies the logarithm's error by up to 88 in float and 709 in
// double, so the logarithm is carried as a pair.
#pragma once

#include "kernel-lib/math/exp.h"
#include "kernel-lib/math/parts.h"

// ln(m) = 2 s + 2 s^3 / 3 + 2 s^5 / 5 + ..., where s = (m - 1) / (m + 1). The low part may be 1% of the high one.
HELPER Pair preciseLog(Split x) {
  const real f = x.significand - 1;
  const real s = f / (x.significand + 1);
  const real square = s * s;
  const real twice = s + s;
  // Rounding s took residual * (1 - s + s^2 - ...) from the logarithm.
  const real residual = fma(-s, f, f - twice);
  const real lost = fma(-s, residual, residual);
  const real high = fma(x.exponent, kLn2High, twice);
  const real low = fma(x.exponent, kLn2Low, fma(x.exponent, kLn2High, -high) + twice);
#if IS_FLOAT
  return (Pair){high, low + fma(square, fma(s, logRatioTail3(square), residual), lost)};
#else
  // Here the cubic term needs a pair too.
  const Pair two_thirds = {2.0 / 3, 0x1p-53 / 3};
  const real cube = s * square;
  const real cube_low = fma(s, fma(s, s, -square), fma(s, square, -cube));
  const real sum = fma(cube, two_thirds.high, high);
  const real small =
      fma(cube_low, two_thirds.high, fma(square, residual, lost)) + fma(cube, two_thirds.high, high - sum);
  return (Pair){sum, fma(cube, fma(square, logRatioTail5(square), two_thirds.low), low + small)};
#endif
}

// e^(y * logarithm), for finite arguments.
HELPER real expOfProduct(real y, Pair logarithm) {
  const real estimate = y * (logarithm.high + logarithm.low);
  const real clamped = within(estimate, kExpLimit);
  const Integer n = nearestInteger(clamped, M_LOG2E, kScaleBias);
  const real r = fma(n.value, -kLn2Low, fma(y, logarithm.low, fma(y, logarithm.high, n.value * -kLn2High)));
  return scale(expSeries(clamped == estimate ? r : 0), n);
}

HELPER real powerOfNormal(real x, real y) { return expOfProduct(y, preciseLog(splitPositiveNormal(x, M_SQRT1_2))); }

// |x| to the power y * (1 + y_error), for any arguments.
SLOW_PATH real powerOfMagnitude(real x, real y, real y_error) {
  x = fabs(x);
  if (x == 1 || y == 0) return 1;
  if (isNan(x) || isNan(y)) return x + y;
  if (x == 0 || !isFinite(x) || !isFinite(y)) return (x > 1) == (y > 0) ? kInfinity : 0;
  Pair logarithm = preciseLog(split(x, M_SQRT1_2));
  logarithm.low = fma(logarithm.high + logarithm.low, y_error, logarithm.low);
  return expOfProduct(y, logarithm);
}

// Small exponents take a few multiplications. They do so whether or not the compiler knows them, so that folding a
// constant exponent changes no bit; and a square or cube is exact where it can be.
enum { kSmallExponents = 8 };

HELPER real smallPower(real x, word n) {
  const real square = x * x;
  return (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? square * square : 1);
}

BUILTIN real pow(real x, real y) {
  const word halves = nearestInteger(y, 2, 0).bits % (2 * kSmallExponents);
  if (fromBits(bitsOf(kRounder) | halves) - kRounder == y + y) {
    const real whole = smallPower(x, halves / 2);
    return halves % 2 ? fabs(whole * sqrt(x == -kInfinity ? kInfinity : x)) : whole;
  }

  real result = powerOfNormal(fabs(x), y);
  if (RARELY(!isPositiveNormal(x) | !isFinite(y))) {
    // Zero and negative bases are common enough to stay in vector code.
    result = x == 0 ? 0 : result;
    const bool done = isFinite(y) & (isPositiveNormal(fabs(x)) | ((x == 0) & (y > 0)));
    if (RARELY(!done)) result = powerOfMagnitude(x, y, 0);
    const bool is_integer = rint(y) == y;
    result = is_integer & (rint(y / 2) != y / 2) ? copysign(result, x) : result;
    result = !is_integer & (x < 0) & isFinite(x) ? kNan : result;
  }
  return result;
}

BUILTIN real powr(real x, real y) {
  real result = pow(fabs(x), y);
  if (RARELY(!isPositiveNormal(x) | !isFinite(y))) {
    const bool indeterminate = ((y == 0) & ((x == 0) | (x == kInfinity))) | ((x == 1) & !isFinite(y));
    result = !(x >= 0) | indeterminate ? kNan : result;
  }
  return result;
}

BUILTIN real pown(real x, int n) {
  if ((uint)n < kSmallExponents) return smallPower(x, n);

  const real y = n;
  real result = powerOfNormal(fabs(x), y);
  if (RARELY(!isPositiveNormal(fabs(x)) | !(fabs(y) < kIntegersFrom))) {
    result = 0;
    if (RARELY((x != 0) | (n < 0))) result = powerOfMagnitude(x, y, (real)(n - (double)y) / y);
  }
  return n & 1 ? copysign(result, x) : result;
}

BUILTIN real rootn(real x, int n) {
  const real y = 1 / (real)n;
  const real result = powerOfMagnitude(x, y, fma(-y, (real)n, R(1)));
  return n & 1 ? copysign(result, x) : (n == 0) | (x < 0) ? kNan : result;
}
