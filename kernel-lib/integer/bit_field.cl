// The extended bit operations. A field that passes the top of its type is cut off there.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/limits.h"

// OpenCL C takes a shift's count modulo the width. These shift everything out instead.
#define UP(U, x, count) ((count) < BITS(U) ? (U)((U)(x) << (count)) : (U)0)
#define DOWN(U, x, count) ((count) < BITS(U) ? (U)((U)(x) >> (count)) : (U)0)
#define LOW_BITS(U, count) ((U) ~UP(U, -1, count))

#define DEFINE_FOR_TYPES(T, U, S)                                       \
  BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count) { \
    const U field = UP(U, LOW_BITS(U, count), offset);                  \
    return (base & ~field) | (UP(U, insert, offset) & field);           \
  }                                                                     \
  BUILTIN U bitfield_extract_unsigned(T base, uint offset, uint count) { \
    return DOWN(U, base, offset) & LOW_BITS(U, count);                  \
  }                                                                     \
  BUILTIN S bitfield_extract_signed(T base, uint offset, uint count) {  \
    const U sign = UP(U, 1, count - 1);                                 \
    return (bitfield_extract_unsigned(base, offset, count) ^ sign) - sign; \
  }                                                                     \
  BUILTIN T bit_reverse(T base) { return __builtin_elementwise_bitreverse(base); }
#define DEFINE_FOR_TYPE(T) DEFINE_FOR_TYPES(T, UNSIGNED(T), SIGNED(T))
EACH_INTEGER(DEFINE_FOR_TYPE)
