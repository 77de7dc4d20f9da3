// The maths functions in half. Nearly all go through float, which has more than twice the digits: rounding twice then
// spoils no result that must be exact.
#include "kernel-lib/math/round_to_odd.h"

#define UNARY(name) \
  BUILTIN half name(half x) { return (half)name((float)x); }
#define BINARY(name) \
  BUILTIN half name(half x, half y) { return (half)name((float)x, (float)y); }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(exp10)
UNARY(expm1) UNARY(floor) UNARY(lgamma) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb) UNARY(rint)
UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi)
UNARY(tgamma) UNARY(trunc)

BINARY(atan2) BINARY(atan2pi) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(maxmag)
BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder)

BUILTIN half ldexp(half x, int n) { return (half)ldexp((float)x, n); }
BUILTIN half pown(half x, int n) { return (half)pown((float)x, n); }
BUILTIN half rootn(half x, int n) { return (half)rootn((float)x, n); }
// clang-format on

BUILTIN int ilogb(half x) { return ilogb((float)x); }
BUILTIN half frexp(half x, int* exponent) { return (half)frexp((float)x, exponent); }
BUILTIN half lgamma_r(half x, int* sign) { return (half)lgamma_r((float)x, sign); }
BUILTIN half remquo(half x, half y, int* quotient) { return (half)remquo((float)x, (float)y, quotient); }

// The product is exact in float.
BUILTIN half fma(half a, half b, half c) { return (half)addRoundingToOdd((float)a * (float)b, (float)c); }
BUILTIN half mad(half a, half b, half c) { return fma(a, b, c); }

#define DEFINE_WITH_SECOND_RESULT(name)        \
  BUILTIN half name(half x, half* second) {    \
    float wide;                                \
    const float first = name((float)x, &wide); \
    *second = (half)wide;                      \
    return (half)first;                        \
  }
DEFINE_WITH_SECOND_RESULT(modf)
DEFINE_WITH_SECOND_RESULT(sincos)

BUILTIN half fract(half x, half* whole) {
  const float just_below_one = 0x1.ffcp-1f;
  float wide;
  const float fraction = fract((float)x, &wide);
  *whole = (half)wide;
  return (half)(fraction > just_below_one ? just_below_one : fraction);
}

enum { kSignBit = 0x8000, kQuietNan = 0x7e00 };

HELPER half fromBits(int bits) { return AS(half, (ushort)bits); }

BUILTIN half fabs(half x) { return fromBits(AS(ushort, x) & ~kSignBit); }
BUILTIN half copysign(half x, half y) { return fromBits((AS(ushort, x) & ~kSignBit) | (AS(ushort, y) & kSignBit)); }
BUILTIN half nan(ushort code) { return fromBits(kQuietNan | (code & ~kSignBit)); }

BUILTIN half nextafter(half x, half y) {
  const half neighbour = fromBits(AS(ushort, x) + ((x < y) == (x > 0) ? 1 : -1));
  const half next = x == 0 ? copysign(fromBits(1), y) : neighbour;
  return x != x || y != y ? x + y : x == y ? y : next;
}
