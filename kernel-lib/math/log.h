// The logarithms: ln(x) = e * ln(2) + ln(1 + f), where x = (1 + f) * 2^e and 1 + f is within a factor sqrt(2) of 1.
#pragma once

#include "kernel-lib/math/parts.h"

// ln(1 + f) - f. Callers add the exact f last, which hides most of the rounding here.
HELPER real logExcess(real f) {
#if IS_FLOAT
  return f * f * log1pTail(f);
#else
  // A polynomial in f would need 20 terms. With s = f / (2 + f), 1 + f = (1 + s) / (1 - s) and 2 s = f - s f.
  const real s = f / (2 + f);
  return s * fma(s * s, logRatioTail3(s * s), -f);
#endif
}

BUILTIN real log(real x) {
  const Split parts = split(x, M_SQRT1_2);
  const real f = parts.significand - 1;
  return fma(parts.exponent, R(M_LN2), f + logExcess(f));
}

BUILTIN real log2(real x) {
  const Split parts = split(x, M_SQRT1_2);
  const real f = parts.significand - 1;
  return parts.exponent + fma(f, R(M_LOG2E), logExcess(f) * R(M_LOG2E));
}

BUILTIN real log10(real x) {
  const Split parts = split(x, M_SQRT1_2);
  const real f = parts.significand - 1;
  const real small = fma(logExcess(f), R(M_LOG10E), parts.exponent * kLog10Of2Low);
  return fma(parts.exponent, kLog10Of2High, fma(f, R(M_LOG10E), small));
}

BUILTIN real log1p(real x) {
  const real sum = 1 + x;
  const Split parts = split(sum, M_SQRT1_2);
  const real f = parts.significand - 1;
  // What rounding the sum took from its logarithm; NaN when that logarithm is infinite.
  const real lost = (x - (sum - 1)) / sum;
  const real result = fma(parts.exponent, R(M_LN2), f + (logExcess(f) + (isNan(lost) ? 0 : lost)));
  return x == 0 ? x : result;
}
