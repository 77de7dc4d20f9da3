// Correctly rounded a * b + c for processors without the instruction. The compiler substitutes these for llvm.fma.
#include "kernel-lib/math/round_to_odd.h"

// The product is exact in double.
float __plumb_soft_fma_f32(float a, float b, float c) { return (float)addRoundingToOdd((double)a * b, (double)c); }

typedef unsigned _BitInt(128) Wide;

// The number +-digits * 2^exponent.
typedef struct {
  bool negative;
  Wide digits;
  int exponent;
} Number;

enum { kFractionBits = 52, kLeastExponent = -1074, kInfiniteField = 2047 };

// With the leading digit in bit 52, also for a subnormal x.
HELPER Number unpack(double x) {
  const int field = AS(ulong, x) >> kFractionBits & kInfiniteField;
  const ulong digits = (AS(ulong, x) & ((1ul << kFractionBits) - 1)) | (ulong)(field != 0) << kFractionBits;
  const int shift = __builtin_clzl(digits) - (63 - kFractionBits);
  return (Number){x < 0, digits << shift, kLeastExponent + field - (field != 0) - shift};
}

// The same number with another exponent. Digits that fall off leave the last bit set.
HELPER Wide digitsAt(Number x, int exponent) {
  const int shift = exponent - x.exponent;
  if (shift <= 0) return x.digits << -shift;
  if (shift >= 128) return 1;
  return x.digits >> shift | (x.digits << (128 - shift) != 0);
}

// For digits that are not zero.
HELPER double pack(Number x) {
  const int length = 128 - __builtin_clzg(x.digits);
  const int exponent = __builtin_elementwise_max(x.exponent + length - (kFractionBits + 1), (int)kLeastExponent);
  const ulong quarters = (ulong)digitsAt(x, exponent - 2);
  const ulong rounded = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  // The leading digit carries into the exponent's field.
  const ulong field = exponent - kLeastExponent;
  const double magnitude = field + 1 >= kInfiniteField ? INFINITY : AS(double, (field << kFractionBits) + rounded);
  return x.negative ? -magnitude : magnitude;
}

HELPER bool isFinite(double x) { return __builtin_elementwise_abs(x) < INFINITY; }

SLOW_PATH double fmaInIntegers(double a, double b, double c) {
  if (a == 0 || b == 0 || !isFinite(a) || !isFinite(b)) return a * b + c;
  if (!isFinite(c)) return c + c;
  if (c == 0) return a * b;

  const Number x = unpack(a), y = unpack(b), addend = unpack(c);
  const Number product = {x.negative != y.negative, x.digits * y.digits, x.exponent + y.exponent};
  // The larger term ends below bit 126. Digits fall off the other only if it is too small to cancel much.
  const int exponent = __builtin_elementwise_max(product.exponent - 20, addend.exponent - 73);
  const Wide p = digitsAt(product, exponent), q = digitsAt(addend, exponent);
  if (product.negative == addend.negative) return pack((Number){addend.negative, p + q, exponent});
  if (p == q) return 0;
  return pack((Number){p > q ? product.negative : addend.negative, p > q ? p - q : q - p, exponent});
}

double __plumb_soft_fma_f64(double a, double b, double c) { return fmaInIntegers(a, b, c); }
