// The functions that take a few instructions at most. The commonest are defined for whole vectors too.
#pragma once

#include "kernel-lib/math/real.h"

// Adding a whole 0.5 to this very number would round the sum up to 1.
static __constant real kJustBelowHalf = 0.5f - kEpsilon / 4;

// fmin and fmax spell out the specification's choice between zeros, which LLVM's minnum and maxnum leave open.
#define DEFINE_FOR_TYPE(T)                                                            \
  BUILTIN T fabs(T x) { return __builtin_elementwise_abs(x); }                        \
  BUILTIN T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }       \
  BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }                       \
  BUILTIN T floor(T x) { return __builtin_elementwise_floor(x); }                     \
  BUILTIN T ceil(T x) { return __builtin_elementwise_ceil(x); }                       \
  BUILTIN T trunc(T x) { return __builtin_elementwise_trunc(x); }                     \
  BUILTIN T rint(T x) { return __builtin_elementwise_roundeven(x); }                  \
  BUILTIN T round(T x) { return trunc(x + copysign((T)kJustBelowHalf, x)); }          \
  BUILTIN T fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }         \
  BUILTIN T mad(T a, T b, T c) { _Pragma("OPENCL FP_CONTRACT ON") return a * b + c; } \
  BUILTIN T fmin(T x, T y) { return x != x ? y : y < x ? y : x; }                     \
  BUILTIN T fmax(T x, T y) { return x != x ? y : y > x ? y : x; }
#define DEFINE_FOR_WIDTH(N, T) DEFINE_FOR_TYPE(T##N)
#define DEFINE_FOR_EACH_WIDTH(T) EACH_WIDTH(DEFINE_FOR_WIDTH, T)
DEFINE_FOR_EACH_WIDTH(REAL)

BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }
BUILTIN real maxmag(real x, real y) { return isNan(x) | (fabs(y) > fabs(x)) | ((y == -x) & (y > x)) ? y : x; }
BUILTIN real minmag(real x, real y) { return isNan(x) | (fabs(y) < fabs(x)) | ((y == -x) & (y < x)) ? y : x; }
