// tgamma and lgamma, in double. With x = n + u for the nearest integer n, a polynomial gives 1 / gamma(1 + u), and
// gamma(x + 1) = x gamma(x) leads from there to x by factors that are all exact.
#pragma once

#include "kernel-lib/math/real.h"

// From here on, lgamma follows Stirling's series.
static __constant double kStirlingFrom = 12;
static __constant double kLogOfRootTwoPi = 0.91893853320467274;

HELPER bool isPole(double x) { return x <= 0 && rint(x) == x; }

// `start` times gamma(x) / gamma(1 + u) if n is positive, and times its reciprocal otherwise.
HELPER double recurrenceFactors(double x, double start) {
  const int n = (int)rint(x);
  const double u = x - n;
  Pair product = {start, 0};
  for (int k = n > 0 ? 1 : n; k < (n > 0 ? n : 1); ++k) {
    const double high = product.high * (u + k);
    product = (Pair){high, fma(product.low, u + k, fma(product.high, u + k, -high))};
  }
  return product.high + product.low;
}

// 1 / gamma(1 + u) - 1.
HELPER double inverseGammaExcess(double x) {
  const double u = x - rint(x);
  return u * inverseGammaTail(u);
}

HELPER int signOfGamma(double x) {
  if (isPole(x) || isNan(x)) return 0;
  return x < 0 && rint(floor(x) / 2) != floor(x) / 2 ? -1 : 1;
}

SLOW_PATH double gammaOf(double x) {
  if (x == 0) return 1 / x;
  if (isPole(x) || isNan(x)) return kNan;
  if (x > 172) return kInfinity;
  if (x < -190) return signOfGamma(x) * 0.0;
  // The factors may overflow though the result does not.
  const double headroom = fabs(x) > 100 ? 0x1p-200 : 1;
  const double factors = recurrenceFactors(x, headroom);
  const double inverse = 1 + inverseGammaExcess(x);
  return x > 0.5 ? factors / inverse / headroom : 1 / (factors * inverse) * headroom;
}

HELPER double stirling(double x) {
  return fma(x - 0.5, log(x) - 1, stirlingTail(1 / (x * x)) / x + (kLogOfRootTwoPi - 0.5));
}

SLOW_PATH double logGammaOf(double x) {
  if (isPole(x) || !isFinite(x)) return x * x + kInfinity;
  if (x >= kStirlingFrom) return stirling(x);
  if (x <= -kStirlingFrom) return log(M_PI / fabs(x * sinpi(x))) - stirling(-x);
  const double factors = log(fabs(recurrenceFactors(x, 1)));
  return (x > 0.5 ? factors : -factors) - log1p(inverseGammaExcess(x));
}

BUILTIN double tgamma(double x) { return gammaOf(x); }
BUILTIN double lgamma(double x) { return logGammaOf(x); }

BUILTIN double lgamma_r(double x, int* sign) {
  *sign = signOfGamma(x);
  return logGammaOf(x);
}
