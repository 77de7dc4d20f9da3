// The native_ and half_ functions, in float. They use no estimate instruction, as those differ between processors.
#pragma once

#include "kernel-lib/math/parts.h"
#include "kernel-lib/math/roots.h"

// Zero below 2^-126.5, and infinite above 2^127.5.
BUILTIN float native_exp2(float x) {
  x = atMost(atLeast(x, -kExponentBias), kExponentBias + 1);
  const Integer n = nearestInteger(x, 1, kExponentBias);
  return nativeExp2Series(x - n.value) * powerOfTwo(n);
}

BUILTIN float native_log2(float x) {
  const Split parts = split(x, M_SQRT1_2_F);
  const float f = parts.significand - 1;
  return fma(f, nativeLog2Series(f), parts.exponent);
}

BUILTIN float native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp10(float x) { return native_exp2(x * R(M_LN10 / M_LN2)); }
BUILTIN float native_log(float x) { return native_log2(x) * M_LN2_F; }
BUILTIN float native_log10(float x) { return native_log2(x) * R(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

// The angle of half_turns + count half turns, where the first is at most 1/2 in magnitude.
typedef struct {
  float half_turns;
  uint count;
} RoughAngle;

// Rounding the product, and not fusing it, keeps the result in range for angles of any size.
HELPER RoughAngle reduceRoughly(float x) {
  const float half_turns = x * M_1_PI_F;
  const float whole = rint(half_turns);
  return (RoughAngle){half_turns - whole, bitsOf(whole + kRounder)};
}

HELPER float roughSinpi(float r) { return r * nativeSinpiSeries(r * r); }
HELPER float roughCospi(float r) { return fma(r * r, -4.0f, 1.0f) * nativeCospiSeries(r * r); }

BUILTIN float native_sin(float x) {
  const RoughAngle angle = reduceRoughly(x);
  return negateIfBit(roughSinpi(angle.half_turns), angle.count, 0);
}

BUILTIN float native_cos(float x) {
  const RoughAngle angle = reduceRoughly(x);
  return negateIfBit(roughCospi(angle.half_turns), angle.count, 0);
}

BUILTIN float native_tan(float x) {
  const RoughAngle angle = reduceRoughly(x);
  return roughSinpi(angle.half_turns) / roughCospi(angle.half_turns);
}

BUILTIN float native_rsqrt(float x) {
  const float guess = guessRsqrt(x);
  float y = guess * nativeRsqrtSeries(x * guess * guess);
  if (RARELY(!isPositiveNormal(x))) y = 1 / sqrt(x);
  return y;
}

BUILTIN float native_sqrt(float x) { return sqrt(x); }
BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float native_divide(float x, float y) { return x / y; }

// These must keep every special case, which leaves too little to gain from a formula of their own.
#define DEFINE_AS_FULL(name) \
  BUILTIN float half_##name(float x) { return name(x); }
DEFINE_AS_FULL(cos)
DEFINE_AS_FULL(exp)
DEFINE_AS_FULL(exp2)
DEFINE_AS_FULL(exp10)
DEFINE_AS_FULL(log)
DEFINE_AS_FULL(log2)
DEFINE_AS_FULL(log10)
DEFINE_AS_FULL(sin)
DEFINE_AS_FULL(sqrt)
DEFINE_AS_FULL(tan)
BUILTIN float half_rsqrt(float x) { return native_rsqrt(x); }
BUILTIN float half_powr(float x, float y) { return powr(x, y); }
BUILTIN float half_recip(float x) { return 1 / x; }
BUILTIN float half_divide(float x, float y) { return x / y; }
