// Rounding to odd: an inexact result takes whichever neighbour has its last bit set. Rounding that again, to a type at
// least two bits narrower, gives what one rounding would have.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

// The error, from Knuth's two-sum, is NaN when the sum is not finite.
#define DEFINE_ADD_TO_ODD(T)                                                         \
  HELPER T addRoundingToOdd(T a, T b) {                                              \
    const T sum = a + b;                                                             \
    const T b_part = sum - a;                                                        \
    const T error = (a - (sum - b_part)) + (b - b_part);                             \
    const UNSIGNED(T) truncated = AS(UNSIGNED(T), sum) - ((error < 0) != (sum < 0)); \
    return error < 0 || error > 0 ? AS(T, truncated | 1) : sum;                      \
  }
DEFINE_ADD_TO_ODD(float)
DEFINE_ADD_TO_ODD(double)
