// The error function and its complement, each by one formula over the whole range.
#pragma once

#include "kernel-lib/math/exp.h"

// erf(a) = 1 - e^(a P(a)). From the limit on, it rounds to 1.
BUILTIN real erf(real x) {
  const real a = atMost(fabs(x), FLOAT_OR_DOUBLE(4, 6));
  return copysign(shiftedExpm1(a * erfExponent(a), 0), x);
}

// erfc(a) = e^(-a^2) N(a) / D(a), where a^2 is never rounded. From the limit on, it rounds to 0.
BUILTIN real erfc(real x) {
  const real a = atMost(fabs(x), FLOAT_OR_DOUBLE(10.25f, 27.5));
  const Integer n = nearestInteger(a * a, -M_LOG2E, kScaleBias);
  const real r = fma(n.value, -kLn2Low, fma(-a, a, n.value * -kLn2High));
  const real tail = scale(expSeries(r) * (erfcNumerator(a) / erfcDenominator(a)), n);
  return x < 0 ? 2 - tail : tail;
}
