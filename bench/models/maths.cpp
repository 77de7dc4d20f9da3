// Kernels that spend their time in the maths library or in double precision. The tolerances allow each function the
// error that the OpenCL specification does: 3 ULP for log, exp and sqrt, 4 for sin and cos, 6 for atan2, 16 for pow.
#include <numbers>

#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

using std::numbers::pi;

BENCHMARK(maths, black_scholes) {
  constexpr double kRate = 0.02F;
  constexpr double kVolatility = 0.3F;
  const int n = w.size(1'000'003, 500);
  const auto price = w.input<float>(n, 5, 30);
  const auto strike = w.input<float>(n, 1, 100);
  const auto years = w.input<float>(n, 0.25, 10);
  const auto call = w.output<float>(n);
  const auto put = w.output<float>(n);
  w.launch({roundUp(n, 128)}, {128}, {call, put, price, strike, years, float{kRate}, float{kVolatility}, n});
  w.performs((4 * kFunction + 5 * kDivision + 30) * n);
  // The kernel's distribution is good to 7.5e-8 plus some 40 roundings, and is scaled by prices of up to 100.
  const auto want_call = w.expect(call, roundings(42, 100));
  const auto want_put = w.expect(put, roundings(42, 100));
  const auto normal = [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; };
  for (int i = 0; i < n; ++i) {
    const double spread = kVolatility * std::sqrt(double{years[i]});
    const double discounted = strike[i] * std::exp(-kRate * years[i]);
    const double d1 = std::log(price[i] / discounted) / spread + spread / 2;
    want_call[i] = price[i] * normal(d1) - discounted * normal(d1 - spread);
    want_put[i] = want_call[i] - price[i] + discounted;
  }
}

BENCHMARK(maths, haversine) {
  constexpr double kDegree = pi / 180;
  const size_t n = w.size(600'000, 500);
  const auto places = w.input<float>(2 * n, -60, 60);  // Far from the antipode, where the formula is ill-conditioned.
  const auto angle = w.output<float>(n);
  const float origin[2] = {20.5F, -3.25F};
  w.launch({n}, {}, {places, origin, angle});
  w.performs((4 * kFunction + 2 * kDivision + 10) * n);
  const auto want = w.expect(angle, roundings(80));
  for (size_t i = 0; i < n; ++i) {
    const double from = origin[0] * kDegree;
    const double to = places[2 * i] * kDegree;
    const double east = (double{places[2 * i + 1]} - origin[1]) * kDegree;
    want[i] = std::acos(std::sin(from) * std::sin(to) + std::cos(from) * std::cos(to) * std::cos(east));
  }
}

BENCHMARK(maths, fourier_sum) {
  const int samples = w.size(128, 9);
  const size_t voxels = w.size(16384, 512);
  const auto k = w.input<float>(4 * samples, -1, 1);
  const auto x = w.input<float>(voxels, -2, 2);
  const auto y = w.input<float>(voxels, -2, 2);
  const auto z = w.input<float>(voxels, -2, 2);
  const auto real = w.filled<float>(voxels, 0);
  const auto imaginary = w.filled<float>(voxels, 0);
  w.launch({voxels}, {256}, {samples, k, x, y, z, real, imaginary});
  w.performs((2 * kFunction + 6) * samples * voxels);
  // A phase is below 38 and has five roundings; the sums are below `samples`.
  const Tolerance tolerance = roundings(samples, 5 * 38 + 8 + samples);
  const auto want_real = w.expect(real, tolerance);
  const auto want_imaginary = w.expect(imaginary, tolerance);
  for (size_t i = 0; i < voxels; ++i) {
    for (int s = 0; s < 4 * samples; s += 4) {
      const double phase = 2 * pi * (double{k[s]} * x[i] + double{k[s + 1]} * y[i] + double{k[s + 2]} * z[i]);
      want_real[i] += k[s + 3] * std::cos(phase);
      want_imaginary[i] += k[s + 3] * std::sin(phase);
    }
  }
}

BENCHMARK(maths, tone_map) {
  const uint32_t width = w.size(640, 24);
  const uint32_t height = w.size(480, 16);
  const auto radiance = w.input<float>(4 * width * height, 0, 8);
  const auto display = w.output<float>(radiance.size());
  w.launch({width, height}, {8, 8}, {radiance, display, 1.5F, 2.2F, width});
  w.performs(3 * (2 * kFunction + kDivision + 3) * width * height);
  const auto want = w.expect(display, roundings(32 + 12));
  for (size_t i = 0; i < radiance.size(); ++i) {
    const double exposed = 1.5 * radiance[i];
    want[i] = i % 4 == 3 ? radiance[i] : std::pow(exposed / (1 + exposed), 1 / 2.2);
  }
}

BENCHMARK(maths, lennard_jones) {
  constexpr int kNeighbours = 64;
  constexpr double kCutoff2 = 16;
  const int side = w.size(32, 8);
  const int atoms = side * side * side;
  // A shaken cubic lattice, in which no two atoms are closer than 0.8.
  const auto position = w.input<double>(4 * atoms, -0.1, 0.1);
  const auto neighbours = w.filled<int>(kNeighbours * atoms, 0);
  const auto offset = [&] { return static_cast<int>(w.random(0, 4)); };
  for (int i = 0; i < atoms; ++i) {
    for (int axis = 0, rest = i; axis < 3; ++axis, rest /= side) position[4 * i + axis] += rest % side;
    for (int n = 0; n < kNeighbours; ++n) {
      int other = i + 1;
      for (const int stride : {1, side, side * side}) other += stride * offset();
      neighbours[n * atoms + i] = other % atoms;
    }
  }
  const auto force = w.filled<double>(4 * atoms, 0);
  w.launch({roundUp(atoms, 128)}, {128}, {force, position, neighbours, kNeighbours, kCutoff2, atoms});
  w.performs(2 * (13 + kDivision) * kNeighbours * atoms);
  const auto want = w.expect(force, roundings<double>(kNeighbours * 100, 40));  // No pair's force exceeds 40.
  for (int i = 0; i < kNeighbours * atoms; ++i) {
    const double* here = &position[4 * (i % atoms)];
    const double* there = &position[4 * neighbours[i]];
    const double d[3] = {here[0] - there[0], here[1] - there[1], here[2] - there[2]};
    const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    if (r2 >= kCutoff2) continue;
    const double r6 = r2 * r2 * r2;
    for (int axis = 0; axis < 3; ++axis) want[4 * (i % atoms) + axis] += d[axis] * (2 - r6) / (r6 * r6 * r2);
  }
}

BENCHMARK(maths, log_normal) {
  const int64_t n = w.size(400'001, 300);
  const auto u = w.input<double>(n, 1e-9, 1);
  const auto v = w.input<double>(n, 0, 1);
  const auto out = w.output<double>(n);
  w.launch({roundUp(n, 64)}, {64}, {u, v, out, 0.5, 0.25, n});
  w.performs(2 * (3 * 2 * kFunction + kDivision + 4) * n);
  const auto want = w.expect(out, roundings<double>(40, 2));  // The exponent stays near 2 or below.
  for (int64_t i = 0; i < n; ++i) {
    want[i] = std::exp(0.5 + 0.25 * std::sqrt(-2 * std::log(u[i])) * std::cos(2 * pi * v[i]));
  }
}

}  // namespace
}  // namespace plumbcl::bench
