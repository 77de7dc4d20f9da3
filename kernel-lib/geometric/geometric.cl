// Geometric functions. length and normalize first try the plain sum of squares. When that has overflowed, or is small
// enough to have lost digits, they repeat it on the vector scaled by a power of two.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/cast.h"
#include "kernel-lib/support/for_each.h"

#define EACH_GEOMETRIC_VECTOR(DO, ...) DO(2, __VA_ARGS__) DO(3, __VA_ARGS__) DO(4, __VA_ARGS__)
#define EACH_GEOMETRIC_WIDTH(DO, ...) DO(, __VA_ARGS__) EACH_GEOMETRIC_VECTOR(DO, __VA_ARGS__)

HELPER bool needsScaling(float squares) { return __builtin_expect((squares < 0x1p-100f) | (squares > FLT_MAX), 0); }
HELPER bool needsScaling(double squares) { return __builtin_expect((squares < 0x1p-900) | (squares > DBL_MAX), 0); }

// Large vectors shrink no more than they must, so that their small components keep their digits.
HELPER float scaleFor(float squares) { return squares < 1 ? 0x1p100f : 0x1p-65f; }
HELPER double scaleFor(double squares) { return squares < 1 ? 0x1p700 : 0x1p-513; }
HELPER float inverseScaleFor(float squares) { return squares < 1 ? 0x1p-100f : 0x1p65f; }
HELPER double inverseScaleFor(double squares) { return squares < 1 ? 0x1p-700 : 0x1p513; }

// cross is not fused, so that parallel vectors give exactly zero.
#define DEFINE_PRODUCTS(T)                                                                         \
  BUILTIN T dot(T p, T q) { return p * q; }                                                        \
  BUILTIN T dot(T##2 p, T##2 q) { return __builtin_elementwise_fma(p.y, q.y, p.x * q.x); }         \
  BUILTIN T dot(T##3 p, T##3 q) { return __builtin_elementwise_fma(p.z, q.z, dot(p.xy, q.xy)); }   \
  BUILTIN T dot(T##4 p, T##4 q) { return __builtin_elementwise_fma(p.w, q.w, dot(p.xyz, q.xyz)); } \
  BUILTIN T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }                     \
  BUILTIN T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), 0); }

// In normalize, infinite components count as one and the others as zero, and a zero vector stays as it is.
#define DEFINE_VECTOR_NORMS(N, T)                                                         \
  BUILTIN T length(T##N p) {                                                              \
    T squares = dot(p, p);                                                                \
    T inverse_scale = 1;                                                                  \
    if (needsScaling(squares)) {                                                          \
      inverse_scale = inverseScaleFor(squares);                                           \
      p *= scaleFor(squares);                                                             \
      squares = dot(p, p);                                                                \
    }                                                                                     \
    return __builtin_elementwise_sqrt(squares) * inverse_scale;                           \
  }                                                                                       \
  BUILTIN T##N normalize(T##N p) {                                                        \
    T squares = dot(p, p);                                                                \
    if (needsScaling(squares)) {                                                          \
      p *= scaleFor(squares);                                                             \
      const T##N infinite = __builtin_elementwise_abs(p) == INFINITY ? (T##N)1 : (T##N)0; \
      p = dot(p, p) == INFINITY ? __builtin_elementwise_copysign(infinite, p) : p;        \
      squares = dot(p, p);                                                                \
      squares = squares == 0 ? 1 : squares;                                               \
    }                                                                                     \
    return p * (1 / __builtin_elementwise_sqrt(squares));                                 \
  }

#define DEFINE_DISTANCE(N, T) \
  BUILTIN T distance(T##N p, T##N q) { return length(p - q); }

#define DEFINE_GEOMETRIC(T)                                                                        \
  DEFINE_PRODUCTS(T)                                                                               \
  BUILTIN T length(T p) { return __builtin_elementwise_abs(p); }                                   \
  BUILTIN T normalize(T p) { return length(p) > 0 ? __builtin_elementwise_copysign((T)1, p) : p; } \
  EACH_GEOMETRIC_VECTOR(DEFINE_VECTOR_NORMS, T)                                                    \
  EACH_GEOMETRIC_WIDTH(DEFINE_DISTANCE, T)
DEFINE_GEOMETRIC(float)
DEFINE_GEOMETRIC(double)

#define DEFINE_FAST(N, T)                                                         \
  BUILTIN T fast_length(T##N p) { return __builtin_elementwise_sqrt(dot(p, p)); } \
  BUILTIN T fast_distance(T##N p, T##N q) { return fast_length(p - q); }          \
  BUILTIN T##N fast_normalize(T##N p) {                                           \
    const T magnitude = fast_length(p);                                           \
    return p * (1 / (magnitude == 0 ? 1 : magnitude));                            \
  }
EACH_GEOMETRIC_WIDTH(DEFINE_FAST, float)

// Squares of halves always fit in float.
#define DEFINE_HALF(N, T)                                                                            \
  BUILTIN T dot(T##N p, T##N q) { return dot(CAST(float, N, p), CAST(float, N, q)); }                \
  BUILTIN T length(T##N p) { return fast_length(CAST(float, N, p)); }                                \
  BUILTIN T distance(T##N p, T##N q) { return fast_distance(CAST(float, N, p), CAST(float, N, q)); } \
  BUILTIN T##N normalize(T##N p) { return CAST(T, N, normalize(CAST(float, N, p))); }
EACH_GEOMETRIC_WIDTH(DEFINE_HALF, half)

BUILTIN half3 cross(half3 p, half3 q) { return CAST(half, 3, cross(CAST(float, 3, p), CAST(float, 3, q))); }
BUILTIN half4 cross(half4 p, half4 q) { return (half4)(cross(p.xyz, q.xyz), 0); }
