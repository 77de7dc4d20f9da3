// Explicit conversions to floating-point types.
#include "kernel-lib/conversion/rounding.h"
#include "kernel-lib/conversion/saturation.h"

#define DEFINE_CAST(N, To, From) \
  BUILTIN To##N convert_##To##N(From##N x) { return CAST(To, N, x); }

// Converting back tells which way the rounding went, unless it left the integer's range.
#define DEFINE_INTEGER_ROUNDED(suffix, mode, To, From)                     \
  BUILTIN To convert_##To##suffix(From x) {                                \
    const To nearest = (To)x;                                              \
    if (sizeof(From) < sizeof(To)) return nearest;                         \
    const From back = saturate_##From(nearest);                            \
    const SIGNED(To) above = (back > x) | (nearest >= PAST_HIGHEST(From)); \
    const SIGNED(To) below = (back < x) | (nearest < (float)LOWEST(From)); \
    return redirect(nearest, above, below, mode);                          \
  }
#define DEFINE_INTEGER_SOURCE(From, To) \
  EACH_WIDTH(DEFINE_CAST, To, From) EACH_ROUNDING(DEFINE_INTEGER_ROUNDED, To, From)
EACH_INTEGER(DEFINE_INTEGER_SOURCE, half)
EACH_INTEGER(DEFINE_INTEGER_SOURCE, float)
EACH_INTEGER(DEFINE_INTEGER_SOURCE, double)

#define DEFINE_EXACT_ROUNDED(suffix, mode, To, From) \
  BUILTIN To convert_##To##suffix(From x) { return x; }
#define DEFINE_EXACT(To, From) EACH_WIDTH(DEFINE_CAST, To, From) EACH_ROUNDING(DEFINE_EXACT_ROUNDED, To, From)
DEFINE_EXACT(half, half)
DEFINE_EXACT(float, half)
DEFINE_EXACT(float, float)
DEFINE_EXACT(double, half)
DEFINE_EXACT(double, float)
DEFINE_EXACT(double, double)

#define DEFINE_NARROWING_DEFAULT(N, To, From, narrow) \
  BUILTIN To##N convert_##To##N(From##N x) { return narrow(x, kToNearestEven); }
#define DEFINE_NARROWING_ROUNDED(suffix, mode, To, From, narrow) \
  BUILTIN To convert_##To##suffix(From x) { return narrow(x, mode); }
#define DEFINE_NARROWING(...) \
  EACH_WIDTH(DEFINE_NARROWING_DEFAULT, __VA_ARGS__) EACH_ROUNDING(DEFINE_NARROWING_ROUNDED, __VA_ARGS__)
DEFINE_NARROWING(half, float, roundToHalf)
DEFINE_NARROWING(half, double, roundToHalf)
DEFINE_NARROWING(float, double, roundToFloat)
