// Kernels that touch each element once, and are bound by memory.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(streaming, saxpy) {
  const int n = w.size(6'000'011, 1003);
  const auto x = w.input<float>(n, -1, 1);
  const auto y = w.updated(w.input<float>(n, -1, 1));
  w.launch({roundUp(n, 256)}, {256}, {n, 2.5F, x, y});
  const auto want = w.expect(y, roundings(2, 3.5));
  for (int i = 0; i < n; ++i) want[i] += 2.5 * x[i];
}

BENCHMARK(streaming, triad4) {
  const size_t n = w.size(4 << 20, 1024);
  const auto b = w.input<float>(n, -1, 1);
  const auto c = w.input<float>(n, -1, 1);
  const auto a = w.output<float>(n);
  w.launch({n / 4}, {}, {a, b, c, 3.0F});
  const auto want = w.expect(a, roundings(2, 4));
  for (size_t i = 0; i < n; ++i) want[i] = b[i] + 3.0 * c[i];
}

BENCHMARK(streaming, grid_stride) {
  const int n = w.size(2'000'003, 40'001);
  const auto in = w.input<float>(n, -1, 1);
  const auto out = w.output<float>(n);
  w.launch({120 * 128}, {128}, {in, out, 0.01F, n});
  const auto want = w.expect(out);
  for (int i = 0; i < n; ++i) want[i] = in[i] > 0 ? in[i] : 0.01F * in[i];
}

BENCHMARK(streaming, transpose_naive) {
  const int width = w.size(2048, 50);
  const int height = w.size(1024, 37);
  const auto in = w.input<float>(width * height, -1, 1);
  const auto out = w.output<float>(width * height);
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {in, out, width, height});
  const auto want = w.expect(out);
  for (int i = 0; i < width * height; ++i) want[i % width * height + i / width] = in[i];
}

BENCHMARK(streaming, particles) {
  constexpr float kStep = 0.01F;
  const int count = w.size(1'000'000, 300);
  const auto all = w.updated(w.input<float>(7 * count, 0, 1));
  w.launch({roundUp(count, 64)}, {64}, {all, kStep, count});
  const auto want = w.expect(all, roundings(8));
  for (int i = 0; i < count; ++i) {
    double* position = &want[7 * i];
    double* velocity = position + 3;
    for (int axis = 0; axis < 3; ++axis) {
      velocity[axis] = velocity[axis] * (1 - position[6] * kStep) - (axis == 1 ? 9.81 * kStep : 0);
      position[axis] += velocity[axis] * kStep;
    }
  }
}

BENCHMARK(streaming, distances) {
  const int count = w.size(4'000'100, 3000);
  const auto records = w.input<float>(2 * count, -90, 90);
  const auto result = w.output<float>(count);
  const float query[2] = {30, -12.5F};
  w.launch({1024, roundUp(count, 1024) / 1024}, {}, {records, result, count, query});
  const auto want = w.expect(result, roundings(4 + 6));  // The root may be 3 ULP off.
  for (int i = 0; i < count; ++i) {
    want[i] = std::hypot(double{query[0]} - records[2 * i], double{query[1]} - records[2 * i + 1]);
  }
}

}  // namespace
}  // namespace plumbcl::bench
