// shuffle and shuffle2. With a constant mask they fold to a permutation.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

// A vector of `pick(i)` for each index i in the mask.
#define PICK_2(pick, mask) pick(mask.s0), pick(mask.s1)
#define PICK_4(pick, mask) PICK_2(pick, mask.lo), PICK_2(pick, mask.hi)
#define PICK_8(pick, mask) PICK_4(pick, mask.lo), PICK_4(pick, mask.hi)
#define PICK_16(pick, mask) PICK_8(pick, mask.lo), PICK_8(pick, mask.hi)

#define FROM_X(index) x[(index) % vec_step(x)]

#define DEFINE_SHUFFLES(T, Index, M, N)                                                  \
  BUILTIN T##N shuffle(T##M x, Index##N mask) { return (T##N)(PICK_##N(FROM_X, mask)); } \
  BUILTIN T##N shuffle2(T##M x, T##M y, Index##N mask) {                                 \
    return (mask & (Index)M) != (Index)0 ? shuffle(y, mask) : shuffle(x, mask);          \
  }

#define DEFINE_FROM_WIDTH(...)    \
  DEFINE_SHUFFLES(__VA_ARGS__, 2) \
  DEFINE_SHUFFLES(__VA_ARGS__, 4) DEFINE_SHUFFLES(__VA_ARGS__, 8) DEFINE_SHUFFLES(__VA_ARGS__, 16)
#define DEFINE_FOR_TYPE(T)             \
  DEFINE_FROM_WIDTH(T, UNSIGNED(T), 2) \
  DEFINE_FROM_WIDTH(T, UNSIGNED(T), 4) \
  DEFINE_FROM_WIDTH(T, UNSIGNED(T), 8) \
  DEFINE_FROM_WIDTH(T, UNSIGNED(T), 16)
EACH_TYPE(DEFINE_FOR_TYPE)
