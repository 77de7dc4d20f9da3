// asin, acos, atan and atan2, in radians and in half turns.
#pragma once

#include "kernel-lib/math/real.h"

// The unit of a result.
typedef struct {
  real per_radian;
  real half_turn;
} Unit;

HELPER Unit inRadians(void) { return (Unit){1, M_PI}; }
HELPER Unit inHalfTurns(void) { return (Unit){M_1_PI, 1}; }

// asin(a) up to a = 1/2, and acos(a) / 2 = asin(sqrt((1 - a) / 2)) beyond: whichever has the smaller argument.
HELPER real foldedAsin(real a, Unit unit) {
  const real folded = fma(a, R(-0.5), R(0.5));
  const real square = atMost(folded, a * a);
  const real r = atMost(sqrt(folded), a);
  return fma(r * square, asinTail(square), r) * unit.per_radian;
}

HELPER real asinIn(Unit unit, real x) {
  const real angle = foldedAsin(fabs(x), unit);
  return copysign(fabs(x) > 0.5f ? fma(angle, R(-2), unit.half_turn / 2) : angle, x);
}

HELPER real acosIn(Unit unit, real x) {
  const real angle = copysign(foldedAsin(fabs(x), unit), x);
  return fabs(x) > 0.5f ? fma(angle, R(2), x < 0 ? unit.half_turn : 0) : unit.half_turn / 2 - angle;
}

// For r from 0 to 1.
HELPER real atanInOctant(real r, Unit unit) { return fma(r * (r * r), atanTail(r * r), r) * unit.per_radian; }

HELPER real atanIn(Unit unit, real x) {
  const real a = fabs(x);
  const real angle = atanInOctant(atMost(a, 1 / a), unit);
  return copysign(a > 1 ? unit.half_turn / 2 - angle : angle, x);
}

HELPER real atan2In(Unit unit, real y, real x) {
  const real across = fabs(x);
  const real up = fabs(y);
  real angle = atanInOctant(atMost(up, across) / atLeast(across, up), unit);
  // The diagonal takes in 0 / 0 and infinity / infinity.
  const real on_diagonal = up == 0 ? 0 : unit.half_turn / 4;
  angle = up == across ? on_diagonal : angle;
  angle = up > across ? unit.half_turn / 2 - angle : angle;
  return copysign(hasSignBit(x) ? unit.half_turn - angle : angle, y);
}

BUILTIN real asin(real x) { return asinIn(inRadians(), x); }
BUILTIN real acos(real x) { return acosIn(inRadians(), x); }
BUILTIN real atan(real x) { return atanIn(inRadians(), x); }
BUILTIN real atan2(real y, real x) { return atan2In(inRadians(), y, x); }

BUILTIN real asinpi(real x) { return asinIn(inHalfTurns(), x); }
BUILTIN real acospi(real x) { return acosIn(inHalfTurns(), x); }
BUILTIN real atanpi(real x) { return atanIn(inHalfTurns(), x); }
BUILTIN real atan2pi(real y, real x) { return atan2In(inHalfTurns(), y, x); }
