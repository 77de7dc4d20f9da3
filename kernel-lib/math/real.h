// The vocabulary in which the maths functions are written once for float and double. The including file defines REAL.
//
// Each function has a quick path of straight-line code, and at most one test for arguments that it cannot take. The
// quick path keeps to what AVX2 has for both types: no table, no conversion to or from an integer, no arithmetic shift.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

// Conditions are joined with & and |, as && and || would become branches.
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"

typedef REAL real;
// The integer that holds a real's bits.
typedef JOIN(u, JOIN(SIGNED_, REAL)) word;

#define IS_FLOAT_float 1
#define IS_FLOAT_double 0
#define IS_FLOAT JOIN(IS_FLOAT_, REAL)

// A literal of the right type; a plain 0.5 would drag float arithmetic into double.
#define R(value) ((real)(value))
#define RARELY(condition) __builtin_expect((condition), 0)

#if IS_FLOAT
#include "kernel-lib/math/fits/float.h"
#define FLOAT_OR_DOUBLE(for_float, for_double) (for_float)
#else
#include "kernel-lib/math/fits/double.h"
#define FLOAT_OR_DOUBLE(for_float, for_double) (for_double)
#endif

enum {
  kSignPosition = FLOAT_OR_DOUBLE(31, 63),
  kFractionBits = FLOAT_OR_DOUBLE(23, 52),
  kExponentBias = FLOAT_OR_DOUBLE(127, 1023),
};

static __constant real kInfinity = INFINITY;
static __constant real kNan = __builtin_nanf("");
static __constant real kSmallestNormal = FLOAT_OR_DOUBLE(FLT_MIN, DBL_MIN);
static __constant real kEpsilon = FLOAT_OR_DOUBLE(FLT_EPSILON, DBL_EPSILON);
// From here up, every real is an integer.
static __constant real kIntegersFrom = FLOAT_OR_DOUBLE(0x1p23f, 0x1p52);
// Adding this rounds a number to an integer, and leaves that integer in the low bits of the sum.
static __constant real kRounder = FLOAT_OR_DOUBLE(0x1.8p23f, 0x1.8p52);

HELPER word bitsOf(real x) { return AS(word, x); }
HELPER real fromBits(word bits) { return AS(real, bits); }

HELPER bool isNan(real x) { return x != x; }
HELPER bool isFinite(real x) { return fabs(x) < kInfinity; }
HELPER bool hasSignBit(real x) { return bitsOf(x) >> kSignPosition; }
// One comparison, for a positive `low`.
HELPER bool isFiniteFrom(real x, real low) { return bitsOf(x) - bitsOf(low) < bitsOf(kInfinity) - bitsOf(low); }
HELPER bool isPositiveNormal(real x) { return isFiniteFrom(x, kSmallestNormal); }

// Each is one instruction, and lets a NaN in x through.
HELPER real atLeast(real x, real low) { return x < low ? low : x; }
HELPER real atMost(real x, real high) { return x > high ? high : x; }
HELPER real within(real x, real limit) { return atMost(atLeast(x, -limit), limit); }

// Negates x if the given bit of `bits` is set.
HELPER real negateIfBit(real x, word bits, int position) {
  return fromBits(bitsOf(x) ^ (bits >> position << kSignPosition));
}

// For the exponent of a normal number.
HELPER real powerOfTwo(int exponent) { return fromBits((word)(exponent + kExponentBias) << kFractionBits); }

// An integer, both as a real and, with a bias added, in the low bits of a word.
typedef struct {
  real value;
  word bits;
} Integer;

// The integer nearest to x * factor, which must be less than kIntegersFrom / 2 in magnitude.
HELPER Integer nearestInteger(real x, real factor, int bias) {
  const real sum = fma(x, factor, kRounder + bias);
  return (Integer){sum - (kRounder + bias), bitsOf(sum)};
}

// For an integer that was biased by kExponentBias.
HELPER real powerOfTwo(Integer exponent) { return fromBits(exponent.bits << kFractionBits); }

// The number high + low, for more precision than one real has.
typedef struct {
  real high;
  real low;
} Pair;
