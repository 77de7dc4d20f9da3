// Kernels that combine each element's neighbours.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(stencils, jacobi2d) {
  const int n = w.size(2000, 70);
  const auto a = w.input<float>(n * n, 0, 1);
  const auto b = w.output<float>(n * n);
  w.launch({roundUp(n, 32), roundUp(n, 8)}, {32, 8}, {a, b, n});
  const auto want = w.expect(b, roundings(6));
  for (int y = 1; y < n - 1; ++y) {
    for (int i = y * n + 1; i < y * n + n - 1; ++i) {
      want[i] = 0.2 * (double{a[i]} + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
  }
}

// Reads a picture as if its edges went on for ever.
template <class T>
auto clamped(Buffer<T> picture, int width, int height) {
  return [=](int x, int y) { return picture[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]; };
}

BENCHMARK(stencils, heat_tiled) {
  const int cols = w.size(1500, 50);
  const int rows = w.size(1000, 35);
  const auto temp = w.input<float>(cols * rows, 0, 1);
  const auto power = w.input<float>(cols * rows, 0, 1);
  const auto next = w.output<float>(cols * rows);
  w.launch({roundUp(cols, 16), roundUp(rows, 16)}, {16, 16}, {temp, power, next, cols, rows, 0.125F});
  const auto want = w.expect(next, roundings(8));
  const auto at = clamped(temp, cols, rows);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < cols; ++x) {
      const double around = double{at(x - 1, y)} + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
      want[y * cols + x] = at(x, y) + 0.125 * (around - 4 * at(x, y) + power[y * cols + x]);
    }
  }
}

BENCHMARK(stencils, stencil3d) {
  const int n = w.size(256, 20);
  const int depth = w.size(64, 7);
  const int plane = n * n;
  const auto in = w.input<float>(plane * depth, 0, 1);
  const auto out = w.output<float>(plane * depth);
  w.launch({roundUp(n - 2, 64), roundUp(n - 2, 2), roundUp(depth - 2, 2)}, {64, 2, 2},
           {0.75F, 0.125F, in, out, n, n, depth});
  const auto want = w.expect(out, roundings(8));
  for (int i = plane; i < plane * (depth - 1); ++i) {
    if (const int x = i % n, y = i / n % n; x == 0 || y == 0 || x == n - 1 || y == n - 1) continue;
    const double around = double{in[i - 1]} + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane];
    want[i] = 0.125 * around - 0.75 * in[i];
  }
}

BENCHMARK(stencils, sobel) {
  const int width = w.size(1918, 61);
  const int height = w.size(1078, 19);
  const auto in = w.input<uint8_t>(width * height, 0, 256);
  const auto out = w.output<uint8_t>(width * height);
  w.launch({roundUp(width, 8), roundUp(height, 8)}, {8, 8}, {in, out, width, height});
  w.performs(18.0 * width * height);
  const auto want = w.expect(out);
  const auto at = clamped(in, width, height);
  const auto column = [&](int x, int y) { return at(x, y - 1) + 2 * at(x, y) + at(x, y + 1); };
  const auto row = [&](int x, int y) { return at(x - 1, y) + 2 * at(x, y) + at(x + 1, y); };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int strength = std::abs(column(x + 1, y) - column(x - 1, y)) + std::abs(row(x, y + 1) - row(x, y - 1));
      want[y * width + x] = std::min(strength / 4, 255);
    }
  }
}

BENCHMARK(stencils, median_filter) {
  const int width = w.size(3840, 75);
  const int height = w.size(1080, 19);
  const auto in = w.input<uint8_t>(width * height, 0, 256);
  const auto out = w.output<uint8_t>(width * height);
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {in, out, width, height});
  w.performs(2 * 30 / 4.0 * width * height);
  const auto want = w.expect(out);
  for (int y = 1; y < height - 1; ++y) {
    for (int x = 1; x < width - 1; ++x) {
      uint8_t window[9];
      for (int i = 0; i < 9; ++i) window[i] = in[(y + i / 3 - 1) * width + x + i % 3 - 1];
      std::nth_element(window, window + 4, window + 9);
      want[y * width + x] = window[4];
    }
  }
}

BENCHMARK(stencils, life) {
  const size_t width = w.size(1600, 60);
  const size_t height = w.size(1200, 18);
  const auto cells = w.input<int>(width * height, 0, 1.5);
  const auto next = w.output<int>(width * height);
  w.launch({width, height}, {}, {cells, next});
  const auto want = w.expect(next);
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      int block = 0;
      for (const size_t row : {(y + height - 1) % height, y, (y + 1) % height}) {
        for (const size_t column : {(x + width - 1) % width, x, (x + 1) % width}) block += cells[row * width + column];
      }
      want[y * width + x] = block == 3 || (block == 4 && cells[y * width + x] == 1);
    }
  }
}

}  // namespace
}  // namespace plumbcl::bench
