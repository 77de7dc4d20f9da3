// Written by generate.py. Each fit states its interval, and the relative error that it adds to its function.
#pragma once

#include "kernel-lib/support/builtin.h"

static __constant double kLn2High = 0x1.62e42fefa3p-1;
static __constant double kLn2Low = 0x1.3de6af278ece6p-42;
static __constant double kLog10Of2High = 0x1.34413509f7p-2;
static __constant double kLog10Of2Low = 0x1.3fde623e2566bp-43;
static __constant double kHalfPiHigh = 0x1.921fb54442d18p0;
static __constant double kHalfPiMiddle = 0x1.1a62633145c06p-54;
static __constant double kHalfPiLow = 0x1.c1cd129024e08p-107;

// e^x on [-0.3467, 0.3467]: 2^-57.9
HELPER double expSeries(double x) {
  const double square = x * x;
  double odd = 0x1.ad9bd1a47f68cp-26;
  odd = fma(odd, square, 0x1.71df0f5fb3dbfp-19);
  odd = fma(odd, square, 0x1.a01a0136c7f4bp-13);
  odd = fma(odd, square, 0x1.1111111124b33p-7);
  odd = fma(odd, square, 0x1.555555555550bp-3);
  odd = fma(odd, square, 0x1p0);
  double even = 0x1.28ad74910bf1cp-22;
  even = fma(even, square, 0x1.a01999f988622p-16);
  even = fma(even, square, 0x1.6c16c1843e5ecp-10);
  even = fma(even, square, 0x1.5555555550791p-5);
  even = fma(even, square, 0x1.000000000000ap-1);
  return fma(fma(even, x, odd), x, 0x1p0);
}

// 2^x on [-0.5, 0.5]: 2^-57.6
HELPER double exp2Series(double x) {
  const double square = x * x;
  double odd = 0x1.e80f6c4cdd5d4p-32;
  odd = fma(odd, square, 0x1.b5260d32af311p-24);
  odd = fma(odd, square, 0x1.ffcbfbf908fdbp-17);
  odd = fma(odd, square, 0x1.5d87fe78b3a89p-10);
  odd = fma(odd, square, 0x1.c6b08d704a0d4p-5);
  odd = fma(odd, square, 0x1.62e42fefa39efp-1);
  double even = 0x1.e611a4bb83344p-28;
  even = fma(even, square, 0x1.62bfcddbdaaddp-20);
  even = fma(even, square, 0x1.4309130c021bdp-13);
  even = fma(even, square, 0x1.3b2ab6fba11f1p-7);
  even = fma(even, square, 0x1.ebfbdff82c59cp-3);
  return fma(fma(even, x, odd), x, 0x1p0);
}

// 10^x on [-0.1506, 0.1506]: 2^-57.4
HELPER double exp10Series(double x) {
  const double square = x * x;
  double odd = 0x1.f85ccbcbb39ap-13;
  odd = fma(odd, square, 0x1.489962ab0496cp-8);
  odd = fma(odd, square, 0x1.16e4df1a273e8p-4);
  odd = fma(odd, square, 0x1.1429ffd211023p-1);
  odd = fma(odd, square, 0x1.0470591de2b7bp1);
  odd = fma(odd, square, 0x1.26bb1bbb55516p1);
  double even = 0x1.2f6c023b2bcfap-10;
  even = fma(even, square, 0x1.41166650b7bbep-6);
  even = fma(even, square, 0x1.a7ed709c9a96dp-3);
  even = fma(even, square, 0x1.2bd7609fd665bp0);
  even = fma(even, square, 0x1.53524c73cea6fp1);
  return fma(fma(even, x, odd), x, 0x1p0);
}

// (e^x - 1 - x) / x^2 on [-0.3467, 0.3467]: 2^-55.6
HELPER double expm1Tail(double x) {
  const double square = x * x;
  double odd = 0x1.ae96eb61d3733p-26;
  odd = fma(odd, square, 0x1.71de682eb09f7p-19);
  odd = fma(odd, square, 0x1.a01a018628a7fp-13);
  odd = fma(odd, square, 0x1.11111111150f1p-7);
  odd = fma(odd, square, 0x1.555555555554ep-3);
  double even = 0x1.28a1956677f7dp-22;
  even = fma(even, square, 0x1.a019a7b0e6554p-16);
  even = fma(even, square, 0x1.6c16c17ed0b3ep-10);
  even = fma(even, square, 0x1.5555555552258p-5);
  return fma(fma(even, x, odd), x, 0x1.0000000000005p-1);
}

// (sinh(r) - r) / r^3 with x = r^2 on [0, 4]: 2^-56.0
HELPER double sinhTail(double x) {
  double p = 0x1.aa81c9dd39f41p-49;
  p = fma(p, x, 0x1.ade27f0b30f1dp-41);
  p = fma(p, x, 0x1.6126c822702f7p-33);
  p = fma(p, x, 0x1.ae644b9f5b443p-26);
  p = fma(p, x, 0x1.71de3a71f66a9p-19);
  p = fma(p, x, 0x1.a01a019fc7a86p-13);
  p = fma(p, x, 0x1.1111111111831p-7);
  p = fma(p, x, 0x1.5555555555548p-3);
  return p;
}

// (ln((1 + s) / (1 - s)) - 2 s) / s^3 with x = s^2 on [0, 0.02944]: 2^-59.5
HELPER double logRatioTail3(double x) {
  double p = 0x1.2f039f68971b2p-3;
  p = fma(p, x, 0x1.39a1eb1c625fcp-3);
  p = fma(p, x, 0x1.74663cda00cd6p-3);
  p = fma(p, x, 0x1.c71c52149cf7ep-3);
  p = fma(p, x, 0x1.24924941e10f8p-2);
  p = fma(p, x, 0x1.999999997ff1cp-2);
  p = fma(p, x, 0x1.5555555555592p-1);
  return p;
}

// (ln((1 + s) / (1 - s)) - 2 s - 2 s^3 / 3) / s^5 with x = s^2 on [0, 0.02944]: 2^-66.3
HELPER double logRatioTail5(double x) {
  double p = 0x1.0e42972528eadp-3;
  p = fma(p, x, 0x1.0f7feb9d27f92p-3);
  p = fma(p, x, 0x1.3b1eebf6d393dp-3);
  p = fma(p, x, 0x1.745ce9e3c5c1ep-3);
  p = fma(p, x, 0x1.c71c722d65355p-3);
  p = fma(p, x, 0x1.2492492457d69p-2);
  p = fma(p, x, 0x1.9999999999b3p-2);
  return p;
}

// cbrt(1 + x) on [-0.2929, 0.4142]: 2^-19.6
HELPER double cbrtSeries(double x) {
  double p = 0x1.b9a9457495e3p-6;
  p = fma(p, x, -0x1.6ed9b6b32f8e2p-5);
  p = fma(p, x, 0x1.fe40d95c9dacep-5);
  p = fma(p, x, -0x1.c6825140590c1p-4);
  p = fma(p, x, 0x1.5551eebb913dp-2);
  p = fma(p, x, 0x1.ffffdedf2d3adp-1);
  return p;
}

// 1 / sqrt(x) on [0.75, 0.8438]: 2^-10.6
HELPER double rsqrtSeries(double x) {
  double p = -0x1.686c65781d46fp-1;
  p = fma(p, x, 0x1.ae91e8ae30d41p0);
  return p;
}

// sin(r) / r with x = r^2 on [0, 0.617]: 2^-57.9
HELPER double sinSeries(double x) {
  double p = 0x1.5d8b55c907b4dp-33;
  p = fma(p, x, -0x1.ae5e4b8484b93p-26);
  p = fma(p, x, 0x1.71de35552bf16p-19);
  p = fma(p, x, -0x1.a01a019be921dp-13);
  p = fma(p, x, 0x1.111111110f73p-7);
  p = fma(p, x, -0x1.5555555555548p-3);
  p = fma(p, x, 0x1p0);
  return p;
}

// cos(r) with x = r^2 on [0, 0.617]: 2^-53.8
HELPER double cosSeries(double x) {
  double p = 0x1.1b8b09e54349fp-29;
  p = fma(p, x, -0x1.27df4423578a8p-22);
  p = fma(p, x, 0x1.a019f817f54ffp-16);
  p = fma(p, x, -0x1.6c16c16405509p-10);
  p = fma(p, x, 0x1.555555554f057p-5);
  p = fma(p, x, -0x1.fffffffffff96p-2);
  p = fma(p, x, 0x1p0);
  return p;
}

// (asin(r) - r) / r^3 with x = r^2 on [0, 0.25]: 2^-55.9
HELPER double asinTail(double x) {
  const double square = x * x;
  double odd = 0x1.0571302f0f74fp-5;
  odd = fma(odd, square, 0x1.3ffb7c6f320bep-6);
  odd = fma(odd, square, 0x1.8ec4121380f7fp-7);
  odd = fma(odd, square, 0x1.1c6be38ecb5fbp-6);
  odd = fma(odd, square, 0x1.f1c72c3a11eacp-6);
  odd = fma(odd, square, 0x1.333333336e83cp-4);
  double even = -0x1.09de0b77e1052p-6;
  even = fma(even, square, 0x1.abc5a4689a4c9p-8);
  even = fma(even, square, 0x1.c6fd996ff7a7bp-7);
  even = fma(even, square, 0x1.6e89f42278978p-6);
  even = fma(even, square, 0x1.6db6db42778dp-5);
  return fma(fma(even, x, odd), x, 0x1.555555555539p-3);
}

// (atan(r) - r) / r^3 with x = r^2 on [0, 1]: 2^-54.7
HELPER double atanTail(double x) {
  const double square = x * x;
  double odd = 0x1.d3b4eaa17e2b7p-13;
  odd = fma(odd, square, 0x1.f9686ee522fb6p-9);
  odd = fma(odd, square, 0x1.162aff68067a6p-6);
  odd = fma(odd, square, 0x1.17156ddbfc39dp-5);
  odd = fma(odd, square, 0x1.7ee3dd315d75bp-5);
  odd = fma(odd, square, 0x1.e1781558f8508p-5);
  odd = fma(odd, square, 0x1.3b12b2e3e35cep-4);
  odd = fma(odd, square, 0x1.c71c709e14aacp-4);
  odd = fma(odd, square, 0x1.999999998410dp-3);
  double even = -0x1.53e08ab670bf6p-16;
  even = fma(even, square, -0x1.3126eeddfcec7p-10);
  even = fma(even, square, -0x1.2cf57c0514bb3p-7);
  even = fma(even, square, -0x1.a72579e8770b8p-6);
  even = fma(even, square, -0x1.4f44e5f44c2aep-5);
  even = fma(even, square, -0x1.ad32b26903726p-5);
  even = fma(even, square, -0x1.11089cd9ccd7dp-4);
  even = fma(even, square, -0x1.745d02309ca27p-4);
  even = fma(even, square, -0x1.2492491fa200fp-3);
  return fma(fma(even, x, odd), x, -0x1.555555555544cp-2);
}

// ln(erfc(x)) / x on [0, 6]: 2^-51.8
HELPER double erfExponent(double x) {
  const double square = x * x;
  double odd = -0x1.5382c442ff22dp-38;
  odd = fma(odd, square, -0x1.5baee6b5a7477p-30);
  odd = fma(odd, square, -0x1.2ce6312d2c63bp-24);
  odd = fma(odd, square, -0x1.39ff7c965d883p-20);
  odd = fma(odd, square, -0x1.18b7b72604602p-18);
  odd = fma(odd, square, 0x1.e46f7cda1e4f5p-16);
  odd = fma(odd, square, -0x1.b54b61b3747fap-16);
  odd = fma(odd, square, -0x1.bca74148566fbp-10);
  odd = fma(odd, square, 0x1.3966856f9c696p-6);
  odd = fma(odd, square, -0x1.45f306dc9cbf8p-1);
  double even = 0x1.e68e6f679e96ap-44;
  even = fma(even, square, 0x1.b648114873e67p-34);
  even = fma(even, square, 0x1.7b4ff2d81f1f2p-27);
  even = fma(even, square, 0x1.6423007b7d018p-22);
  even = fma(even, square, 0x1.890ef22bd477bp-19);
  even = fma(even, square, -0x1.26dcaaefe32dap-19);
  even = fma(even, square, -0x1.0c935b507574ep-14);
  even = fma(even, square, 0x1.356cb984fa3c6p-11);
  even = fma(even, square, 0x1.b6b76562d0477p-13);
  even = fma(even, square, -0x1.a4f4e2a14d512p-4);
  return fma(fma(even, x, odd), x, -0x1.20dd750429b6cp0);
}

// (1 / gamma(1 + x) - 1) / x on [-0.5, 0.5]: 2^-56.4
HELPER double inverseGammaTail(double x) {
  const double square = x * x;
  double odd = 0x1.9ed2a4ee57dcfp-28;
  odd = fma(odd, square, -0x1.bb7af0d5ba65ap-23);
  odd = fma(odd, square, -0x1.4f983f277ba03p-20);
  odd = fma(odd, square, 0x1.0c8a7163d746ep-13);
  odd = fma(odd, square, -0x1.317112b839e61p-10);
  odd = fma(odd, square, -0x1.3b4af284a44bep-7);
  odd = fma(odd, square, 0x1.5512320b4405dp-3);
  odd = fma(odd, square, -0x1.4fcf4026afa2ep-1);
  double even = 0x1.271da81995c9fp-28;
  even = fma(even, square, 0x1.306c5aa5bd467p-20);
  even = fma(even, square, -0x1.51cfcc00b40e5p-16);
  even = fma(even, square, -0x1.c364f8601f7b7p-13);
  even = fma(even, square, 0x1.d919c52410d1p-8);
  even = fma(even, square, -0x1.59af103c2f2c7p-5);
  even = fma(even, square, -0x1.5815e8fa2716ep-5);
  return fma(fma(even, x, odd), x, 0x1.2788cfc6fb619p-1);
}

// r (ln(gamma(r)) - (r - 1/2) ln(r) + r - ln(2 pi) / 2) with x = 1 / r^2 on [0, 0.006944]: 2^-64.0
HELPER double stirlingTail(double x) {
  double p = 0x1.a50e85b61cce3p-11;
  p = fma(p, x, -0x1.37eb2b5bd3254p-11);
  p = fma(p, x, 0x1.a019dc7e0823p-11);
  p = fma(p, x, -0x1.6c16c168475b5p-9);
  p = fma(p, x, 0x1.5555555555512p-4);
  return p;
}

// erfc(x) e^(x^2), as a ratio, on [0, 27.5]: 2^-52.7
HELPER double erfcNumerator(double x) {
  const double square = x * x;
  double odd = 0x1.05d6adac28749p-14;
  odd = fma(odd, square, 0x1.6a892ba7ed46dp-7);
  odd = fma(odd, square, 0x1.11231e95f3ec6p-2);
  odd = fma(odd, square, 0x1.a286478ad767ap0);
  odd = fma(odd, square, 0x1.186c422c7dd93p1);
  double even = 0x1.375e6c9e4c26bp-10;
  even = fma(even, square, 0x1.0b585b075a70ap-4);
  even = fma(even, square, 0x1.8f91270857063p-1);
  even = fma(even, square, 0x1.2feb8c357c23cp1);
  return fma(fma(even, x, odd), x, 0x1p0);
}

// The other part of that ratio.
HELPER double erfcDenominator(double x) {
  const double square = x * x;
  double odd = 0x1.13f18634d73eap-9;
  odd = fma(odd, square, 0x1.de2b253eb77afp-4);
  odd = fma(odd, square, 0x1.70a5442625bd8p0);
  odd = fma(odd, square, 0x1.36123da5ab775p2);
  odd = fma(odd, square, 0x1.a8dafcae92b34p1);
  double even = 0x1.d018c8b90e755p-14;
  even = fma(even, square, 0x1.423208c627ee9p-6);
  even = fma(even, square, 0x1.ee1b4ff42e2c5p-2);
  even = fma(even, square, 0x1.8fed9e0ae9db4p1);
  even = fma(even, square, 0x1.47a8b7dc81268p2);
  return fma(fma(even, x, odd), x, 0x1p0);
}
