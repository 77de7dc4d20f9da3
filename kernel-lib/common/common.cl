// Common functions.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

// Comparisons fix which zero is returned, which LLVM's minnum and maxnum do not. clamp ignores a NaN, as fmin and
// fmax do; the tests for one fold away when the bounds are constants.
#define DEFINE_BOUNDS(N, T)                                    \
  BUILTIN T##N min(T##N x, T##N y) { return y < x ? y : x; }   \
  BUILTIN T##N max(T##N x, T##N y) { return x < y ? y : x; }   \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) {            \
    const T##N raised = ((x > low) | (low != low)) ? x : low;  \
    return ((raised < high) | (high != high)) ? raised : high; \
  }

#define DEFINE_WITH_SCALAR_BOUNDS(N, T)                     \
  BUILTIN T##N min(T##N x, T y) { return min(x, (T##N)y); } \
  BUILTIN T##N max(T##N x, T y) { return max(x, (T##N)y); } \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

// Wide is the type in which T is computed.
#define DEFINE_COMMON(T, Wide)                                                                      \
  EACH_WIDTH(DEFINE_BOUNDS, T)                                                                      \
  EACH_VECTOR_WIDTH(DEFINE_WITH_SCALAR_BOUNDS, T)                                                   \
  BUILTIN T degrees(T angle) { return angle * (Wide)(180 / M_PI); }                                 \
  BUILTIN T radians(T angle) { return angle * (Wide)(M_PI / 180); }                                 \
  BUILTIN T mix(T x, T y, T a) { return __builtin_elementwise_fma((Wide)y - x, (Wide)a, (Wide)x); } \
  BUILTIN T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }                                    \
  BUILTIN T smoothstep(T edge0, T edge1, T x) {                                                     \
    const Wide t = clamp(((Wide)x - edge0) / ((Wide)edge1 - edge0), (Wide)0, (Wide)1);              \
    return t * t * (3 - 2 * t);                                                                     \
  }                                                                                                 \
  BUILTIN T sign(T x) {                                                                             \
    const T unless_nan = x == 0 ? x : __builtin_elementwise_copysign((T)1, x);                      \
    return x == x ? unless_nan : (T)0;                                                              \
  }
DEFINE_COMMON(float, float)
DEFINE_COMMON(double, double)
DEFINE_COMMON(half, float)
