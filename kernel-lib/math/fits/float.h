// Written by generate.py. Each fit states its interval, and the relative error that it adds to its function.
#pragma once

#include "kernel-lib/support/builtin.h"

static __constant float kLn2High = 0x1.62e4p-1f;
static __constant float kLn2Low = 0x1.7f7d1cp-20f;
static __constant float kLog10Of2High = 0x1.344p-2f;
static __constant float kLog10Of2Low = 0x1.3509f6p-18f;
static __constant float kHalfPiHigh = 0x1.921fb4p0f;
static __constant float kHalfPiMiddle = 0x1.4442dp-24f;
static __constant float kHalfPiLow = 0x1.846988p-48f;

// e^x on [-0.3467, 0.3467]: 2^-23.4
HELPER float expSeries(float x) {
  float p = 0x1.0fa752p-7f;
  p = fma(p, x, 0x1.573a4p-5f);
  p = fma(p, x, 0x1.555a72p-3f);
  p = fma(p, x, 0x1.fffdc6p-2f);
  p = fma(p, x, 0x1.fffff6p-1f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// 2^x on [-0.5, 0.5]: 2^-23.4
HELPER float exp2Series(float x) {
  float p = 0x1.5bda4p-10f;
  p = fma(p, x, 0x1.3ce8acp-7f);
  p = fma(p, x, 0x1.c6b6d8p-5f);
  p = fma(p, x, 0x1.ebf9c2p-3f);
  p = fma(p, x, 0x1.62e42ap-1f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// 10^x on [-0.1506, 0.1506]: 2^-23.4
HELPER float exp10Series(float x) {
  float p = 0x1.12b93cp-1f;
  p = fma(p, x, 0x1.2d8196p0f);
  p = fma(p, x, 0x1.047444p1f);
  p = fma(p, x, 0x1.5350d2p1f);
  p = fma(p, x, 0x1.26bb16p1f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// 2^x on [-0.5, 0.5]: 2^-18.4
HELPER float nativeExp2Series(float x) {
  float p = 0x1.3a06acp-7f;
  p = fma(p, x, 0x1.c9fc94p-5f);
  p = fma(p, x, 0x1.ec036ep-3f);
  p = fma(p, x, 0x1.62e12cp-1f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// (e^x - 1 - x) / x^2 on [-0.3467, 0.3467]: 2^-26.1
HELPER float expm1Tail(float x) {
  float p = 0x1.6b9c5ap-10f;
  p = fma(p, x, 0x1.122546p-7f);
  p = fma(p, x, 0x1.5556f2p-5f);
  p = fma(p, x, 0x1.5554b4p-3f);
  p = fma(p, x, 0x1.fffffep-2f);
  return p;
}

// (sinh(r) - r) / r^3 with x = r^2 on [0, 4]: 2^-24.4
HELPER float sinhTail(float x) {
  float p = 0x1.9313f2p-19f;
  p = fma(p, x, 0x1.9e65bp-13f);
  p = fma(p, x, 0x1.1119b8p-7f);
  p = fma(p, x, 0x1.55552p-3f);
  return p;
}

// (ln(1 + x) - x) / x^2 on [-0.2929, 0.4142]: 2^-25.0
HELPER float log1pTail(float x) {
  float p = 0x1.65ef34p-4f;
  p = fma(p, x, -0x1.250506p-3f);
  p = fma(p, x, 0x1.317c9ep-3f);
  p = fma(p, x, -0x1.535c38p-3f);
  p = fma(p, x, 0x1.98d3a2p-3f);
  p = fma(p, x, -0x1.0004a8p-2f);
  p = fma(p, x, 0x1.5556fp-2f);
  p = fma(p, x, -0x1.fffffap-2f);
  return p;
}

// log2(1 + x) / x on [-0.2929, 0.4142]: 2^-17.0
HELPER float nativeLog2Series(float x) {
  float p = -0x1.a645cp-3f;
  p = fma(p, x, 0x1.45d398p-2f);
  p = fma(p, x, -0x1.77492p-2f);
  p = fma(p, x, 0x1.eb5422p-2f);
  p = fma(p, x, -0x1.7141fcp-1f);
  p = fma(p, x, 0x1.7154e4p0f);
  return p;
}

// (ln((1 + s) / (1 - s)) - 2 s) / s^3 with x = s^2 on [0, 0.02944]: 2^-30.2
HELPER float logRatioTail3(float x) {
  float p = 0x1.31e07ep-2f;
  p = fma(p, x, 0x1.995ed6p-2f);
  p = fma(p, x, 0x1.55557ap-1f);
  return p;
}

// cbrt(1 + x) on [-0.2929, 0.4142]: 2^-10.6
HELPER float cbrtSeries(float x) {
  float p = -0x1.b84b42p-4f;
  p = fma(p, x, 0x1.5ad65cp-2f);
  p = fma(p, x, 0x1.fff1bp-1f);
  return p;
}

// 1 / sqrt(x) on [0.75, 0.8438]: 2^-10.6
HELPER float rsqrtSeries(float x) {
  float p = -0x1.686c64p-1f;
  p = fma(p, x, 0x1.ae91e8p0f);
  return p;
}

// 1 / sqrt(x) on [0.75, 0.8438]: 2^-15.9
HELPER float nativeRsqrtSeries(float x) {
  float p = 0x1.5387aap-1f;
  p = fma(p, x, -0x1.c2cb4cp0f);
  p = fma(p, x, 0x1.0d19c8p1f);
  return p;
}

// sin(r) / r with x = r^2 on [0, 0.6862]: 2^-27.3
HELPER float sinSeries(float x) {
  float p = -0x1.988efap-13f;
  p = fma(p, x, 0x1.110524p-7f);
  p = fma(p, x, -0x1.55554p-3f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// cos(r) with x = r^2 on [0, 0.6862]: 2^-24.0
HELPER float cosSeries(float x) {
  float p = -0x1.6366e8p-10f;
  p = fma(p, x, 0x1.5538dap-5f);
  p = fma(p, x, -0x1.ffff94p-2f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// sin(pi r) / r with x = r^2 on [0, 0.25]: 2^-20.0
HELPER float nativeSinpiSeries(float x) {
  float p = -0x1.1dc99cp-1f;
  p = fma(p, x, 0x1.459288p1f);
  p = fma(p, x, -0x1.4ab61p2f);
  p = fma(p, x, 0x1.921f9cp1f);
  return p;
}

// cos(pi r) / (1 - 4 x) with x = r^2 on [0, 0.25]: 2^-22.0
HELPER float nativeCospiSeries(float x) {
  float p = -0x1.bc6124p-5f;
  p = fma(p, x, 0x1.46b894p-2f);
  p = fma(p, x, -0x1.de9bf6p-1f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// (asin(r) - r) / r^3 with x = r^2 on [0, 0.25]: 2^-27.6
HELPER float asinTail(float x) {
  float p = 0x1.595c0cp-5f;
  p = fma(p, x, 0x1.8c3e7ap-6f);
  p = fma(p, x, 0x1.747bb8p-5f);
  p = fma(p, x, 0x1.330204p-4f);
  p = fma(p, x, 0x1.5555c8p-3f);
  return p;
}

// (atan(r) - r) / r^3 with x = r^2 on [0, 1]: 2^-23.1
HELPER float atanTail(float x) {
  float p = -0x1.3c1846p-8f;
  p = fma(p, x, 0x1.9547bep-6f);
  p = fma(p, x, -0x1.ed3584p-5f);
  p = fma(p, x, 0x1.98513ep-4f);
  p = fma(p, x, -0x1.1f916ap-3f);
  p = fma(p, x, 0x1.99127cp-3f);
  p = fma(p, x, -0x1.5552dep-2f);
  return p;
}

// ln(erfc(x)) / x on [0, 4]: 2^-21.6
HELPER float erfExponent(float x) {
  float p = 0x1.496bcap-14f;
  p = fma(p, x, -0x1.b29958p-12f);
  p = fma(p, x, -0x1.53870cp-10f);
  p = fma(p, x, 0x1.47d6ecp-6f);
  p = fma(p, x, -0x1.a5eca8p-4f);
  p = fma(p, x, -0x1.45f018p-1f);
  p = fma(p, x, -0x1.20dd7ap0f);
  return p;
}

// erfc(x) e^(x^2), as a ratio, on [0, 10.25]: 2^-25.2
HELPER float erfcNumerator(float x) {
  float p = 0x1.0bbe82p-5f;
  p = fma(p, x, 0x1.d48404p-3f);
  p = fma(p, x, 0x1.76248cp-1f);
  p = fma(p, x, 0x1.3cd96ep0f);
  p = fma(p, x, 0x1p0f);
  return p;
}

// The other part of that ratio.
HELPER float erfcDenominator(float x) {
  float p = 0x1.da8efap-5f;
  p = fma(p, x, 0x1.9f3cf8p-2f);
  p = fma(p, x, 0x1.52e14ep0f);
  p = fma(p, x, 0x1.3345c2p1f);
  p = fma(p, x, 0x1.2edb74p1f);
  p = fma(p, x, 0x1p0f);
  return p;
}
