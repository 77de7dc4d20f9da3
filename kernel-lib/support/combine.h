// The operations of reductions and scans: combine_add(a, b), IDENTITY_add(T) and so on.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/limits.h"

#define IDENTITY_add(T) ((T)0)
#define IDENTITY_mul(T) ((T)1)
#define IDENTITY_min(T) HIGHEST(T)
#define IDENTITY_max(T) LOWEST(T)
#define IDENTITY_and(T) ((T)~0)
#define IDENTITY_or(T) ((T)0)
#define IDENTITY_xor(T) ((T)0)

#define DEFINE_COMBINE_INTEGERS(T)                                           \
  HELPER T combine_add(T a, T b) { return (ulong)a + (ulong)b; }             \
  HELPER T combine_mul(T a, T b) { return (ulong)a * (ulong)b; }             \
  HELPER T combine_min(T a, T b) { return __builtin_elementwise_min(a, b); } \
  HELPER T combine_max(T a, T b) { return __builtin_elementwise_max(a, b); } \
  HELPER T combine_and(T a, T b) { return a & b; }                           \
  HELPER T combine_or(T a, T b) { return a | b; }                            \
  HELPER T combine_xor(T a, T b) { return a ^ b; }
EACH_INTEGER(DEFINE_COMBINE_INTEGERS)

// min and max ignore a NaN.
#define DEFINE_COMBINE_FLOATS(T)                                          \
  HELPER T combine_add(T a, T b) { return a + b; }                        \
  HELPER T combine_mul(T a, T b) { return a * b; }                        \
  HELPER T combine_min(T a, T b) { return ((b < a) | (a != a)) ? b : a; } \
  HELPER T combine_max(T a, T b) { return ((b > a) | (a != a)) ? b : a; }
EACH_FLOAT(DEFINE_COMBINE_FLOATS)
