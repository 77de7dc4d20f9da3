// Integer functions, apart from the multiplications.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/limits.h"

// Each of these is one LLVM intrinsic at any width.
#define DEFINE_NATIVE(N, T)                                                                   \
  BUILTIN T##N add_sat(T##N x, T##N y) { return __builtin_elementwise_add_sat(x, y); }        \
  BUILTIN T##N sub_sat(T##N x, T##N y) { return __builtin_elementwise_sub_sat(x, y); }        \
  BUILTIN T##N min(T##N x, T##N y) { return __builtin_elementwise_min(x, y); }                \
  BUILTIN T##N max(T##N x, T##N y) { return __builtin_elementwise_max(x, y); }                \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }          \
  BUILTIN T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); } \
  BUILTIN T##N popcount(T##N x) { return __builtin_elementwise_popcount(x); }                 \
  BUILTIN T##N clz(T##N x) { return __builtin_elementwise_clzg(x, (T##N)BITS(T)); }           \
  BUILTIN T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, (T##N)BITS(T)); }

#define DEFINE_WITH_SCALAR_BOUNDS(N, T)                     \
  BUILTIN T##N min(T##N x, T y) { return min(x, (T##N)y); } \
  BUILTIN T##N max(T##N x, T y) { return max(x, (T##N)y); } \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

// The halving sums cannot overflow: x + y is 2 * (x & y) + (x ^ y), and also 2 * (x | y) - (x ^ y).
#define DEFINE_FOR_TYPE(T)                                                                           \
  EACH_WIDTH(DEFINE_NATIVE, T)                                                                       \
  EACH_VECTOR_WIDTH(DEFINE_WITH_SCALAR_BOUNDS, T)                                                    \
  BUILTIN UNSIGNED(T) abs_diff(T x, T y) { return (UNSIGNED(T))max(x, y) - (UNSIGNED(T))min(x, y); } \
  BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                                      \
  BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
EACH_INTEGER(DEFINE_FOR_TYPE)

#define DEFINE_ABS(N, T)                                                            \
  BUILTIN u##T##N abs(T##N x) { return AS(u##T##N, __builtin_elementwise_abs(x)); } \
  BUILTIN u##T##N abs(u##T##N x) { return x; }
#define DEFINE_EVERY_ABS(T) EACH_WIDTH(DEFINE_ABS, T)
EACH_SIGNED(DEFINE_EVERY_ABS)

#define DEFINE_UPSAMPLE(Wide, T)                                                           \
  BUILTIN u##Wide upsample(u##T high, u##T low) { return (u##Wide)high << BITS(T) | low; } \
  BUILTIN Wide upsample(T high, u##T low) { return upsample((u##T)high, low); }
DEFINE_UPSAMPLE(short, char)
DEFINE_UPSAMPLE(int, short)
DEFINE_UPSAMPLE(long, int)
