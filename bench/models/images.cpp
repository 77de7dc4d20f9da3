// Kernels that read and write images.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(images, image_blur) {
  constexpr int kRadius = 3;
  constexpr float kBinomial[] = {1, 6, 15, 20, 15, 6, 1};
  const int width = w.size(500, 50);
  const int height = w.size(300, 19);
  const auto in = w.rgbaImage(width, w.input<uint8_t>(4 * width * height, 0, 256));
  const auto out = w.rgbaImage(width, w.output<uint8_t>(in.size()));
  const auto weights = w.filled<float>(2 * kRadius + 1, 0);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = kBinomial[i] / 64;
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {in, out, weights, kRadius});
  w.performs(4 * 3.0 * (2 * kRadius + 1) * width * height);
  // The specification lets a write be 0.6 of a level off.
  const auto want = w.expect(out, {.absolute = 0.601});
  for (int i = 0; i < 4 * width * height; ++i) {
    const int x = i / 4 % width;
    want[i] = 0;
    for (int d = -kRadius; d <= kRadius; ++d) {
      want[i] += weights[d + kRadius] * in[i + 4 * (std::clamp(x + d, 0, width - 1) - x)];
    }
  }
}

BENCHMARK(images, image_rotate) {
  constexpr float kSine = 0.6F;
  constexpr float kCosine = 0.8F;
  const int n = w.size(512, 32);
  const auto in = w.rgbaImage(n, w.input<float>(4 * n * n, 0, 1));
  const auto out = w.rgbaImage(n, w.output<float>(in.size()));
  w.launch({roundUp(n, 8), roundUp(n, 8)}, {8, 8}, {in, out, kSine, kCosine});
  w.performs(60.0 * n * n);
  // Each of two coordinates has up to a dozen roundings, and is scaled by n. Neighbours differ by less than 1.
  const auto want = w.expect(out, roundings(2 * 12, n));
  for (int i = 0; i < 4 * n * n; ++i) {
    const auto at = [&](int x, int y) {
      return x >= 0 && x < n && y >= 0 && y < n ? in[4 * (y * n + x) + i % 4] : 0.0;
    };
    const int row = i / 4 / n;
    const double middle = (n - 1) / 2.0;
    const double u = kCosine * (i / 4 % n - middle) - kSine * (row - middle) + middle;
    const double v = kSine * (i / 4 % n - middle) + kCosine * (row - middle) + middle;
    const int x = std::floor(u);
    const int y = std::floor(v);
    want[i] =
        std::lerp(std::lerp(at(x, y), at(x + 1, y), u - x), std::lerp(at(x, y + 1), at(x + 1, y + 1), u - x), v - y);
  }
}

}  // namespace
}  // namespace plumbcl::bench
