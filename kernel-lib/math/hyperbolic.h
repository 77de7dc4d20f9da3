// The hyperbolic functions and their inverses, arranged so that nothing cancels near zero or overflows early.
#pragma once

#include "kernel-lib/math/exp.h"
#include "kernel-lib/math/log.h"

HELPER real halfExp(real a) { return shiftedExp(atMost(a, kExpLimit), -1); }

BUILTIN real cosh(real x) {
  const real growing = halfExp(fabs(x));
  return growing + 0.25f / growing;
}

BUILTIN real sinh(real x) {
  const real growing = halfExp(fabs(x));
  const real small = fma(x * (x * x), sinhTail(x * x), x);
  const real large = copysign(growing - 0.25f / growing, x);
  return fabs(x) < 2 ? small : large;
}

// Past 20, the result is 1 in either type.
BUILTIN real tanh(real x) {
  const real excess = shiftedExpm1(2 * atMost(fabs(x), 20), 0);
  return copysign(excess / (excess + 2), x);
}

// Past this, asinh(a) and acosh(a) are ln(2) + ln(1 + a) to the last place.
static __constant real kFarOut = 4 / kEpsilon;

BUILTIN real asinh(real x) {
  const real a = fabs(x);
  const real near = a + a * a / (1 + sqrt(fma(a, a, R(1))));
  return copysign(log1p(a > kFarOut ? a : near) + (a > kFarOut ? R(M_LN2) : 0), x);
}

BUILTIN real acosh(real x) {
  const real t = x < 1 ? kNan : x - 1;
  const real near = t + sqrt(fma(t, t, t + t));
  return log1p(x > kFarOut ? x : near) + (x > kFarOut ? R(M_LN2) : 0);
}

BUILTIN real atanh(real x) {
  const real a = fabs(x);
  return copysign(log1p((a + a) / (1 - a)) / 2, x);
}
