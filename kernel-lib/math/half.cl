// The maths functions in half. Nearly all go through float, which has more than twice the digits: rounding twice then
// spoils no result that must be exact.
#include "kernel-lib/math/round_to_odd.h"

#define EACH_UNARY(DO)                                                                                                \
  DO(acos)                                                                                                            \
  DO(acosh) DO(acospi) DO(asin) DO(asinh) DO(asinpi) DO(atan) DO(atanh) DO(atanpi) DO(cbrt) DO(ceil) DO(cos) DO(cosh) \
      DO(cospi) DO(erf) DO(erfc) DO(exp) DO(exp2) DO(exp10) DO(expm1) DO(floor) DO(lgamma) DO(log) DO(log2) DO(log10) \
          DO(log1p) DO(logb) DO(rint) DO(round) DO(rsqrt) DO(sin) DO(sinh) DO(sinpi) DO(sqrt) DO(tan) DO(tanh)        \
              DO(tanpi) DO(tgamma) DO(trunc)
#define DEFINE_UNARY(name) \
  BUILTIN half name(half x) { return (half)name((float)x); }
EACH_UNARY(DEFINE_UNARY)

#define EACH_BINARY(DO) \
  DO(atan2)             \
  DO(atan2pi) DO(fdim) DO(fmax) DO(fmin) DO(fmod) DO(hypot) DO(maxmag) DO(minmag) DO(pow) DO(powr) DO(remainder)
#define DEFINE_BINARY(name) \
  BUILTIN half name(half x, half y) { return (half)name((float)x, (float)y); }
EACH_BINARY(DEFINE_BINARY)

BUILTIN half ldexp(half x, int n) { return (half)ldexp((float)x, n); }
BUILTIN half pown(half x, int n) { return (half)pown((float)x, n); }
BUILTIN half rootn(half x, int n) { return (half)rootn((float)x, n); }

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
