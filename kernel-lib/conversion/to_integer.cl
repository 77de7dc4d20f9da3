// Explicit conversions to integer types. Those from floating-point types saturate even without _sat, as casts do.
#include "kernel-lib/conversion/rounding.h"
#include "kernel-lib/conversion/saturation.h"

// Toward zero is left to the conversion itself.
#define DEFINE_ROUND_TO_INTEGRAL(T)                                        \
  HELPER T roundToIntegral(T x, Rounding mode) {                           \
    if (mode == kToNearestEven) return __builtin_elementwise_roundeven(x); \
    if (mode == kUpward) return __builtin_elementwise_ceil(x);             \
    return mode == kDownward ? __builtin_elementwise_floor(x) : x;         \
  }
DEFINE_ROUND_TO_INTEGRAL(float)
DEFINE_ROUND_TO_INTEGRAL(double)
HELPER float roundToIntegral(half x, Rounding mode) { return roundToIntegral((float)x, mode); }

#define DEFINE_INTEGER_DEFAULT(N, To, From)                           \
  BUILTIN To##N convert_##To##N(From##N x) { return CAST(To, N, x); } \
  BUILTIN To##N convert_##To##N##_sat(From##N x) { return saturate_##To(x); }
#define DEFINE_INTEGER_ROUNDED(suffix, mode, To, From)      \
  BUILTIN To convert_##To##suffix(From x) { return (To)x; } \
  BUILTIN To convert_##To##_sat##suffix(From x) { return saturate_##To(x); }
#define DEFINE_INTEGER_SOURCE(From, To) \
  EACH_WIDTH(DEFINE_INTEGER_DEFAULT, To, From) EACH_ROUNDING(DEFINE_INTEGER_ROUNDED, To, From)

#define DEFINE_FLOAT_DEFAULT(N, To, From)                               \
  BUILTIN To##N convert_##To##N(From##N x) { return saturate_##To(x); } \
  BUILTIN To##N convert_##To##N##_sat(From##N x) { return saturate_##To(x); }
#define DEFINE_FLOAT_ROUNDED(suffix, mode, To, From)                                          \
  BUILTIN To convert_##To##suffix(From x) { return saturate_##To(roundToIntegral(x, mode)); } \
  BUILTIN To convert_##To##_sat##suffix(From x) { return saturate_##To(roundToIntegral(x, mode)); }
#define DEFINE_FLOAT_SOURCE(From, To) \
  EACH_WIDTH(DEFINE_FLOAT_DEFAULT, To, From) EACH_ROUNDING(DEFINE_FLOAT_ROUNDED, To, From)

#define DEFINE_CONVERSIONS(To) EACH_INTEGER(DEFINE_INTEGER_SOURCE, To) EACH_FLOAT(DEFINE_FLOAT_SOURCE, To)

DEFINE_CONVERSIONS(char)
DEFINE_CONVERSIONS(uchar)
DEFINE_CONVERSIONS(short)
DEFINE_CONVERSIONS(ushort)
DEFINE_CONVERSIONS(int)
DEFINE_CONVERSIONS(uint)
DEFINE_CONVERSIONS(long)
DEFINE_CONVERSIONS(ulong)
