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

// The library is built with wrapping arithmetic.
#define DEFINE_COMBINE_NUMBERS(T, N)                        \
  HELPER T##N combine_add(T##N a, T##N b) { return a + b; } \
  HELPER T##N combine_mul(T##N a, T##N b) { return a * b; }

#define DEFINE_COMBINE_INTEGERS(T, N)                                                 \
  DEFINE_COMBINE_NUMBERS(T, N)                                                        \
  HELPER T##N combine_min(T##N a, T##N b) { return __builtin_elementwise_min(a, b); } \
  HELPER T##N combine_max(T##N a, T##N b) { return __builtin_elementwise_max(a, b); } \
  HELPER T##N combine_and(T##N a, T##N b) { return a & b; }                           \
  HELPER T##N combine_or(T##N a, T##N b) { return a | b; }                            \
  HELPER T##N combine_xor(T##N a, T##N b) { return a ^ b; }

// min and max ignore a NaN.
#define DEFINE_COMBINE_FLOATS(T, N)                                                \
  DEFINE_COMBINE_NUMBERS(T, N)                                                     \
  HELPER T##N combine_min(T##N a, T##N b) { return ((b < a) | (a != a)) ? b : a; } \
  HELPER T##N combine_max(T##N a, T##N b) { return ((b > a) | (a != a)) ? b : a; }

#define DEFINE_COMBINE(N) EACH_INTEGER(DEFINE_COMBINE_INTEGERS, N) EACH_FLOAT(DEFINE_COMBINE_FLOATS, N)
DEFINE_COMBINE()
DEFINE_COMBINE(2)
DEFINE_COMBINE(4)
DEFINE_COMBINE(8)
