// Relational functions.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

#define DEFINE_TESTS(T, smallest_normal)                                                                \
  BUILTIN int isequal(T x, T y) { return x == y; }                                                      \
  BUILTIN int isnotequal(T x, T y) { return x != y; }                                                   \
  BUILTIN int isgreater(T x, T y) { return x > y; }                                                     \
  BUILTIN int isgreaterequal(T x, T y) { return x >= y; }                                               \
  BUILTIN int isless(T x, T y) { return x < y; }                                                        \
  BUILTIN int islessequal(T x, T y) { return x <= y; }                                                  \
  BUILTIN int islessgreater(T x, T y) { return (x < y) | (x > y); }                                     \
  BUILTIN int isordered(T x, T y) { return (x == x) & (y == y); }                                       \
  BUILTIN int isunordered(T x, T y) { return (x != x) | (y != y); }                                     \
  BUILTIN int isnan(T x) { return x != x; }                                                             \
  BUILTIN int isinf(T x) { return __builtin_elementwise_abs(x) == (T)INFINITY; }                        \
  BUILTIN int isfinite(T x) { return __builtin_elementwise_abs(x) < (T)INFINITY; }                      \
  BUILTIN int isnormal(T x) { return isfinite(x) & (__builtin_elementwise_abs(x) >= smallest_normal); } \
  BUILTIN int signbit(T x) { return AS(SIGNED(T), x) < 0; }
DEFINE_TESTS(half, HALF_MIN)
DEFINE_TESTS(float, FLT_MIN)
DEFINE_TESTS(double, DBL_MIN)

#define DEFINE_ANY_AND_ALL(T)                                   \
  BUILTIN int any(T x) { return x < 0; }                        \
  BUILTIN int any(T##2 x) { return any((T)(x.x | x.y)); }       \
  BUILTIN int any(T##3 x) { return any((T)(x.x | x.y | x.z)); } \
  BUILTIN int any(T##4 x) { return any(x.lo | x.hi); }          \
  BUILTIN int any(T##8 x) { return any(x.lo | x.hi); }          \
  BUILTIN int any(T##16 x) { return any(x.lo | x.hi); }         \
  EACH_WIDTH(DEFINE_ALL, T)
#define DEFINE_ALL(N, T) \
  BUILTIN int all(T##N x) { return !any((T##N) ~x); }
EACH_SIGNED(DEFINE_ANY_AND_ALL)

// The conditional operator tests what select must: a whole scalar, or the top bit of each component.
#define DEFINE_SELECTS(N, T, Bits)                                                               \
  BUILTIN T##N select(T##N a, T##N b, Bits##N c) { return c ? b : a; }                           \
  BUILTIN T##N select(T##N a, T##N b, u##Bits##N c) { return AS(Bits##N, c) ? b : a; }           \
  BUILTIN T##N bitselect(T##N a, T##N b, T##N c) {                                               \
    const Bits##N bits = (AS(Bits##N, a) & ~AS(Bits##N, c)) | (AS(Bits##N, b) & AS(Bits##N, c)); \
    return AS(T##N, bits);                                                                       \
  }
#define DEFINE_WITH_MASK(T, Bits) EACH_WIDTH(DEFINE_SELECTS, T, Bits)
#define DEFINE_EVERY_SELECT(T) DEFINE_WITH_MASK(T, SIGNED(T))
EACH_TYPE(DEFINE_EVERY_SELECT)
