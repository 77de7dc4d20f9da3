// Reduces an angle of any size modulo pi / 2, by Payne and Hanek's method: of the digits of 2 / pi, those that only add
// whole turns to the product are skipped, and the next 192 are multiplied in integers.
#pragma once

#include "kernel-lib/math/fits/two_over_pi.h"
#include "kernel-lib/support/builtin.h"

typedef unsigned _BitInt(128) Wide;

// The angle radians + quadrant * pi / 2.
typedef struct {
  double radians;
  uint quadrant;
} HugeAngle;

// 64 digits of 2 / pi, of which the first is `position` places into the table.
HELPER Wide digitsFrom(int position) {
  const Wide both = (Wide)kTwoOverPi[position / 64] << 64 | kTwoOverPi[position / 64 + 1];
  return both << position % 64 >> 64;
}

// For a finite x of at least 1.
HELPER HugeAngle reduceHugeAngle(double x) {
  const ulong significand = (AS(ulong, x) & ((1ul << 52) - 1)) | 1ul << 52;
  const int exponent = (int)(AS(ulong, x) >> 52) - 1075;
  // The product counts quadrants, with two bits before the point.
  const int first = exponent + 62;
  const Wide product = (significand * digitsFrom(first) << 64) + significand * digitsFrom(first + 64) +
                       (significand * digitsFrom(first + 128) >> 64);

  const bool rounds_up = product >> 125 & 1;
  const Wide distance = (rounds_up ? -product : product) << 2;
  // No double comes within 2^-62 of a whole number of quadrants, so the upper half is not zero.
  const int zeros = __builtin_clzl((ulong)(distance >> 64));
  const ulong leading = (ulong)(distance << zeros >> 64);
  const double high = (long)(leading >> 11);
  const double low = (int)(leading & 0x7ff) * 0x1p-11;
  const double unit = AS(double, (ulong)(1023 - 53 - zeros) << 52);
  const double radians = __builtin_elementwise_fma(high, M_PI_2, low * M_PI_2) * unit;
  return (HugeAngle){rounds_up ? -radians : radians, (uint)(product >> 126) + rounds_up};
}
