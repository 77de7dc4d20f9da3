// The loads and stores that convert from and to half.
#include "kernel-lib/conversion/rounding.h"
#include "kernel-lib/vector-data/access.h"

#define DEFINE_STORES(suffix, mode, name, N, step)                    \
  BUILTIN void name##suffix(float##N data, size_t offset, half* p) {  \
    store(roundToHalf(data, mode), AT(p, offset, step));              \
  }                                                                   \
  BUILTIN void name##suffix(double##N data, size_t offset, half* p) { \
    store(roundToHalf(data, mode), AT(p, offset, step));              \
  }

// `step` is the number of elements from one offset to the next.
#define DEFINE_FAMILY(family, N, step)                              \
  BUILTIN float##N vload##family##N(size_t offset, const half* p) { \
    return CAST(float, N, load##N(AT(p, offset, step)));            \
  }                                                                 \
  DEFINE_STORES(, kToNearestEven, vstore##family##N, N, step)       \
  EACH_ROUNDING(DEFINE_STORES, vstore##family##N, N, step)

#define DEFINE_VECTORS(N) DEFINE_FAMILY(_half, N, N) DEFINE_FAMILY(a_half, N, vec_step(half##N))

DEFINE_FAMILY(_half, , 1)
EACH_VECTOR_WIDTH(DEFINE_VECTORS)
