// Kernels whose work-items cooperate through local memory.
#include <complex>
#include <numbers>
#include <numeric>

#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(barriers, reduce) {
  const int n = w.size(2'000'000, 1000);
  const auto in = w.input<float>(n, 0, 1);
  const auto sums = w.filled<float>(roundUp(n, 256) / 256, 0);
  w.launch({roundUp(n, 256)}, {256}, {in, sums, n, Local{256 * 4}});
  const auto want = w.expect(sums, roundings(8));  // One for each level of the tree.
  for (int i = 0; i < n; ++i) want[i / 256] += in[i];
}

BENCHMARK(barriers, dot_product) {
  constexpr size_t kGroup = 256;
  const size_t groups = w.size(64, 4);
  const int n = w.size(1 << 22, 5000);
  const auto a = w.input<float>(n, 0, 1);
  const auto b = w.input<float>(n, 0, 1);
  const auto partial = w.output<float>(groups);
  w.launch({groups * kGroup}, {kGroup}, {a, b, partial, Local{kGroup * 4}, n});
  const auto want = w.expect(partial, roundings(2.0 * n / groups / kGroup + 10));
  std::ranges::fill(want, 0);
  for (int i = 0; i < n; ++i) want[i / kGroup % groups] += double{a[i]} * b[i];
}

BENCHMARK(barriers, scan) {
  constexpr size_t kBlock = 512;
  const size_t n = w.size(2048, 3) * kBlock;
  const auto in = w.input<uint32_t>(n, 0, 1000);
  const auto out = w.output<uint32_t>(n);
  const auto totals = w.output<uint32_t>(n / kBlock);
  w.launch({n / 2}, {kBlock / 2}, {in, out, totals, Local{kBlock * 4}});
  w.performs(3.0 * n);
  const auto want = w.expect(out);
  const auto want_totals = w.expect(totals);
  for (size_t i = 0; i < n; i += kBlock) {
    std::exclusive_scan(&in[i], &in[i] + kBlock, &want[i], 0U);
    want_totals[i / kBlock] = want[i + kBlock - 1] + in[i + kBlock - 1];
  }
}

BENCHMARK(barriers, running_sum) {
  const size_t n = w.size(1 << 20, 384);
  const auto in = w.input<int>(n, -1000, 1000);
  const auto out = w.output<int>(n);
  w.launch({n}, {128}, {in, out});
  w.performs(7.0 * n);
  const auto want = w.expect(out);
  for (size_t i = 0; i < n; i += 128) std::inclusive_scan(&in[i], &in[i] + 128, &want[i]);
}

BENCHMARK(barriers, bitonic) {
  const size_t n = w.size(1 << 17, 512);
  const auto in = w.input<uint32_t>(n, 0, 0x1p32);
  const auto out = w.output<uint32_t>(n);
  w.launch({n}, {256}, {in, out, Local{256 * 4}});
  w.performs(36.0 * n);
  const auto want = w.expect(out);
  std::copy(in.begin(), in.end(), want.begin());
  for (size_t i = 0; i < n; i += 256) std::sort(&want[i], &want[i] + 256);
}

BENCHMARK(barriers, transpose) {
  const int width = w.size(2000, 50);
  const int height = w.size(1500, 37);
  const auto in = w.input<float>(width * height, -1, 1);
  const auto out = w.output<float>(width * height);
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {out, in, width, height, Local{16 * 17 * 4}});
  const auto want = w.expect(out);
  for (int i = 0; i < width * height; ++i) want[i % width * height + i / width] = in[i];
}

using Complex = std::complex<double>;

// Cooley and Tukey's recursion on every `stride`th value of `in`. `roots` are those of the whole transform.
void transform(const float* in, size_t stride, std::span<const Complex> roots, std::span<Complex> out) {
  const size_t half = out.size() / 2;
  if (half == 0) {
    out[0] = {in[0], in[1]};
    return;
  }
  transform(in, 2 * stride, roots, out.first(half));
  transform(in + 2 * stride, 2 * stride, roots, out.last(half));
  for (size_t k = 0; k < half; ++k) {
    const Complex odd = roots[k * stride] * out[k + half];
    out[k + half] = out[k] - odd;
    out[k] += odd;
  }
}

BENCHMARK(barriers, fft) {
  constexpr size_t kPoints = 256;
  const size_t batch = w.size(2000, 3);
  const auto in = w.input<float>(2 * kPoints * batch, -1, 1);
  const auto out = w.output<float>(in.size());
  const auto twiddles = w.filled<float>(kPoints, 0);
  Complex roots[kPoints / 2];
  for (size_t k = 0; k < kPoints / 2; ++k) {
    roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / kPoints);
    twiddles[2 * k] = roots[k].real();
    twiddles[2 * k + 1] = roots[k].imag();
  }
  w.launch({batch * kPoints / 2}, {kPoints / 2}, {in, out, twiddles});
  w.performs(8 * 3.0 * kPoints * batch);
  const auto want = w.expect(out, roundings(8 * 5, kPoints));  // Five in each of eight passes.
  for (size_t i = 0; i < in.size(); i += 2 * kPoints) {
    transform(&in[i], 1, roots, {reinterpret_cast<Complex*>(&want[i]), kPoints});
  }
}

}  // namespace
}  // namespace plumbcl::bench
