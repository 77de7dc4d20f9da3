// fmod, remainder and remquo. One fused multiply-add gives the exact remainder of a quotient that fits a significand.
#pragma once

#include "kernel-lib/math/parts.h"

typedef struct {
  real quotient;
  real remainder;
} Division;

// For a >= 0, a finite b > 0, and a / b below kIntegersFrom. Rounding can make the quotient one too large; the
// sign bit shows it even when -cl-denorms-are-zero flushes the difference.
HELPER Division divideShort(real a, real b) {
  const real estimate = trunc(a / b);
  const real quotient = estimate - (hasSignBit(fma(-estimate, b, a)) ? R(1) : 0);
  return (Division){quotient, fma(-quotient, b, a)};
}

// Long division, nearly a significand at a time.
SLOW_PATH real moduloSlowly(real a, real b) {
  if (!isFinite(a) || !(b > 0)) return kNan;
  while (a >= b) {
    const real shift = atLeast(logb(a) - logb(b) - (kFractionBits - 1), 0);
    a = divideShort(a, ldexp(b, (int)shift)).remainder;
  }
  return a;
}

HELPER real modulo(real a, real b) {
  real result = divideShort(a, b).remainder;
  if (RARELY(!(a / b < kIntegersFrom) | (b == kInfinity))) result = moduloSlowly(a, b);
  return result;
}

BUILTIN real fmod(real x, real y) { return copysign(modulo(fabs(x), fabs(y)), x); }

BUILTIN real remquo(real x, real y, int* quotient_out) {
  // Seven bits of the quotient are wanted.
  const real b = fabs(y);
  const real a = modulo(fabs(x), 128 * b);
  const Division down = b == kInfinity ? (Division){0, a} : divideShort(a, b);
  const int quotient = (int)(isNan(a) ? 0 : down.quotient);

  const real shortfall = b - down.remainder;
  const bool rounds_up = (shortfall < down.remainder) | ((shortfall == down.remainder) & quotient);
  const int low_bits = (quotient + rounds_up) & 127;
  *quotient_out = hasSignBit(x) != hasSignBit(y) ? -low_bits : low_bits;
  return negateIfBit(rounds_up ? -shortfall : down.remainder, bitsOf(x), kSignPosition);
}

BUILTIN real remainder(real x, real y) {
  int unused;
  return remquo(x, y, &unused);
}
