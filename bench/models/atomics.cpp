// Kernels that count and collect with atomic operations.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(atomics, histogram_local) {
  const int n = w.size(3'000'001, 40'001);
  const auto data = w.input<uint8_t>(n, 0, 256);
  const auto histogram = w.updated(w.filled<uint32_t>(256, 0));
  w.launch({64 * 192}, {192}, {data, n, histogram});
  const auto want = w.expect(histogram);
  for (const uint8_t byte : data) ++want[byte];
}

BENCHMARK(atomics, scatter_add) {
  constexpr int kCells = 50'000;
  const int n = w.size(500'000, 3000);
  const auto cell_of = w.input<int>(n, 0, w.size(kCells, 100));
  const auto weight = w.input<float>(n, 0, 64);
  for (float& each : weight) each = std::floor(each) / 8;  // Eighths add up exactly in any order.
  const auto cells = w.updated(w.filled<float>(kCells, 0));
  w.launch({roundUp(n, 256)}, {256}, {cell_of, weight, cells, n});
  const auto want = w.expect(cells);
  for (int i = 0; i < n; ++i) want[cell_of[i]] += weight[i];
}

BENCHMARK(atomics, count_hits) {
  constexpr int kRadius2 = 5000 * 5000;
  const size_t n = w.size(1 << 20, 1024);
  const auto points = w.input<int>(2 * n, -10'000, 10'000);
  const auto count = w.updated(w.filled<int>(1, 0));
  const auto farthest = w.updated(w.filled<int>(1, 0));
  w.launch({n}, {}, {points, kRadius2, count, farthest});
  int& want_count = w.expect(count)[0];
  int& want_farthest = w.expect(farthest)[0];
  for (size_t i = 0; i < 2 * n; i += 2) {
    const int distance2 = points[i] * points[i] + points[i + 1] * points[i + 1];
    if (distance2 > kRadius2) continue;
    ++want_count;
    want_farthest = std::max(want_farthest, distance2);
  }
}

BENCHMARK(atomics, compact) {
  constexpr int kThreshold = 700'000;
  const int n = w.size(1'000'000, 1000);
  const auto in = w.input<int>(n, 0, 1'000'000);
  const auto out = w.output<int>(n);
  const auto length = w.updated(w.filled<int>(1, 0));
  w.launch({roundUp(n, 256)}, {256}, {in, n, kThreshold, out, length});
  const auto want = w.expectInAnyOrder(out);
  const auto end = std::copy_if(in.begin(), in.end(), want.begin(), [](int value) { return value > kThreshold; });
  w.expect(length)[0] = end - want.begin();
}

}  // namespace
}  // namespace plumbcl::bench
