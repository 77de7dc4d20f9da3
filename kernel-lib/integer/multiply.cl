// The integer functions that multiply. Sums that may wrap are unsigned.
#include "kernel-lib/conversion/saturation.h"

#define DEFINE_THROUGH_WIDER(T, Wide)                                 \
  BUILTIN T mul_hi(T x, T y) { return (Wide)x * (Wide)y >> BITS(T); } \
  BUILTIN T mad_sat(T x, T y, T z) { return saturate_##T((Wide)((Wide)x * (Wide)y + z)); }
DEFINE_THROUGH_WIDER(char, short)
DEFINE_THROUGH_WIDER(uchar, ushort)
DEFINE_THROUGH_WIDER(short, int)
DEFINE_THROUGH_WIDER(ushort, uint)
DEFINE_THROUGH_WIDER(int, long)
DEFINE_THROUGH_WIDER(uint, ulong)

// Long multiplication in 32-bit digits, since vectors have no wider product.
BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong x_low = (uint)x, x_high = x >> 32;
  const ulong y_low = (uint)y, y_high = y >> 32;
  const ulong first = x_high * y_low + (x_low * y_low >> 32);
  const ulong second = x_low * y_high + (uint)first;
  return x_high * y_high + (first >> 32) + (second >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half.
BUILTIN long mul_hi(long x, long y) { return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x); }

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  const ulong sum = __builtin_elementwise_add_sat(x * y, z);
  return mul_hi(x, y) == 0 ? sum : ULONG_MAX;
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  const bool fits = high == (long)low >> 63;
  return fits ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define DEFINE_MAD_HI(T) \
  BUILTIN T mad_hi(T x, T y, T z) { return (UNSIGNED(T))mul_hi(x, y) + (UNSIGNED(T))z; }
EACH_INTEGER(DEFINE_MAD_HI)

// The result is ours to define when a factor needs more than 24 bits. It is the full product, which costs no more.
#define DEFINE_24_BIT(N, T)                                                                \
  BUILTIN T##N mul24(T##N x, T##N y) { return AS(T##N, AS(uint##N, x) * AS(uint##N, y)); } \
  BUILTIN T##N mad24(T##N x, T##N y, T##N z) { return AS(T##N, AS(uint##N, mul24(x, y)) + AS(uint##N, z)); }
EACH_WIDTH(DEFINE_24_BIT, int)
EACH_WIDTH(DEFINE_24_BIT, uint)
