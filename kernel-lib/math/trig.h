// sin, cos and tan, and their forms in half turns.
//
// All of them reduce the angle to within pi / 4 of an axis and evaluate the same two polynomials, so the optimiser
// shares nearly all the work between the sine and cosine of one angle.
#pragma once

#include "kernel-lib/math/huge_angle.h"
#include "kernel-lib/math/real.h"

// Up to here, three pieces of pi / 2 reduce an angle accurately enough.
static __constant real kQuickAngleLimit = FLOAT_OR_DOUBLE(0x1p20f, 0x1p40);

// The angle radians + quadrant * pi / 2.
typedef struct {
  real radians;
  word quadrant;
} Angle;

HELPER bool isQuickAngle(real x) { return fabs(x) <= kQuickAngleLimit; }

// The pieces are all positive, which keeps the sign of a zero.
HELPER Angle reduceQuickly(real x) {
  const Integer n = nearestInteger(x, M_2_PI, 0);
  return (Angle){fma(n.value, -kHalfPiLow, fma(n.value, -kHalfPiMiddle, fma(n.value, -kHalfPiHigh, x))), n.bits};
}

HELPER Angle reduceSlowly(real x) {
  if (!isFinite(x)) return (Angle){x - x, 0};
  const HugeAngle angle = reduceHugeAngle(fabs(x));
  return x < 0 ? (Angle){-angle.radians, -angle.quadrant} : (Angle){angle.radians, angle.quadrant};
}

HELPER Angle reduceHalfTurns(real x) {
  const real within_turn = fma(rint(x / 2), R(-2), x);
  const Integer n = nearestInteger(within_turn, 2, 0);
  return (Angle){fma(n.value, R(-0.5), within_turn) * R(M_PI), n.bits};
}

HELPER real sinNearZero(real r) { return r * sinSeries(r * r); }
HELPER real cosNearZero(real r) { return cosSeries(r * r); }

HELPER real sinOf(Angle angle) {
  const real sine = sinNearZero(angle.radians);
  const real cosine = cosNearZero(angle.radians);
  return negateIfBit(angle.quadrant & 1 ? cosine : sine, angle.quadrant, 1);
}

HELPER real cosOf(Angle angle) {
  const real sine = sinNearZero(angle.radians);
  const real cosine = cosNearZero(angle.radians);
  return negateIfBit(angle.quadrant & 1 ? sine : cosine, angle.quadrant + 1, 1);
}

HELPER real tanOf(Angle angle) {
  const real sine = sinNearZero(angle.radians);
  const real cosine = cosNearZero(angle.radians);
  return (angle.quadrant & 1 ? -cosine : sine) / (angle.quadrant & 1 ? sine : cosine);
}

#define DEFINE_IN_RADIANS(name)                                             \
  SLOW_PATH real name##OfHuge(real x) { return name##Of(reduceSlowly(x)); } \
  BUILTIN real name(real x) {                                               \
    real result = name##Of(reduceQuickly(x));                               \
    if (RARELY(!isQuickAngle(x))) result = name##OfHuge(x);                 \
    return result;                                                          \
  }
DEFINE_IN_RADIANS(sin)
DEFINE_IN_RADIANS(cos)
DEFINE_IN_RADIANS(tan)

BUILTIN real sincos(real x, real* cosine_out) {
  const Angle angle = reduceQuickly(x);
  real sine = sinOf(angle);
  real cosine = cosOf(angle);
  if (RARELY(!isQuickAngle(x))) {
    sine = sinOfHuge(x);
    cosine = cosOfHuge(x);
  }
  *cosine_out = cosine;
  return sine;
}

BUILTIN real sinpi(real x) {
  const real sine = sinOf(reduceHalfTurns(x));
  return sine == 0 ? copysign(R(0), x) : sine;
}

// Adding zero makes every zero positive.
BUILTIN real cospi(real x) { return cosOf(reduceHalfTurns(x)) + 0; }

// The signs of those zeros give tanpi the zeros and poles that the specification lists.
BUILTIN real tanpi(real x) { return sinpi(x) / cospi(x); }
