// Kernels whose work-items spend their time in an inner loop.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

// For a sum of `terms` products, each no larger than 1, added in order: the partial sums average terms / 2 at most.
constexpr Tolerance sumOfProducts(int terms) { return roundings(terms, terms / 2.0 + 2); }

void multiply(Buffer<float> a, Buffer<float> b, std::span<double> c, int rows, int columns, int depth) {
  std::fill(c.begin(), c.end(), 0);
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < depth; ++k) {
      for (int j = 0; j < columns; ++j) c[i * columns + j] += double{a[i * depth + k]} * b[k * columns + j];
    }
  }
}

BENCHMARK(loops, matmul_naive) {
  const int m = w.size(300, 21);
  const int n = w.size(330, 37);
  const int k = w.size(250, 19);
  const auto a = w.input<float>(m * k, -1, 1);
  const auto b = w.input<float>(k * n, -1, 1);
  const auto c = w.output<float>(m * n);
  w.launch({roundUp(n, 16), roundUp(m, 16)}, {16, 16}, {m, n, k, a, b, c});
  w.performs(1.0 * m * n * k);
  multiply(a, b, w.expect(c, sumOfProducts(k)), m, n, k);
}

BENCHMARK(loops, matmul_tiled) {
  const int n = w.size(384, 48);
  const auto a = w.input<float>(n * n, -1, 1);
  const auto b = w.input<float>(n * n, -1, 1);
  const auto c = w.output<float>(n * n);
  w.launch({roundUp(n, 16), roundUp(n, 16)}, {16, 16}, {a, b, c, n});
  w.performs(1.0 * n * n * n);
  multiply(a, b, w.expect(c, sumOfProducts(n)), n, n, n);
}

BENCHMARK(loops, matmul_blocked) {
  const size_t n = w.size(512, 64);
  const auto a = w.input<float>(n * n, -1, 1);
  const auto b = w.input<float>(n * n, -1, 1);
  const auto c = w.output<float>(n * n);
  w.launch({n / 4, n / 4}, {16, 16}, {a, b, c, static_cast<int>(n)});
  w.performs(1.0 * n * n * n);
  multiply(a, b, w.expect(c, sumOfProducts(n)), n, n, n);
}

BENCHMARK(loops, integrate) {
  constexpr int kItems = 1024;
  const int intervals = w.size(16'000'000, 30'000);
  const int per_item = roundUp(intervals, kItems) / kItems + 1;
  const auto sums = w.output<float>(kItems);
  w.launch({kItems}, {64}, {sums, per_item, intervals});
  w.performs((kDivision + 4) * intervals);
  const auto want = w.expect(sums, roundings(per_item + 12));
  std::ranges::fill(want, 0);
  for (int i = 0; i < intervals; ++i) want[i / per_item] += 4 / (1 + std::pow((i + 0.5) / intervals, 2));
}

BENCHMARK(loops, rank_update) {
  const int n = w.size(300, 35);
  const int m = w.size(200, 17);
  const auto a = w.input<float>(n * m, -1, 1);
  const auto c = w.updated(w.input<float>(n * n, -1, 1));
  w.launch({roundUp(n, 32), roundUp(n, 8)}, {32, 8}, {a, c, 0.75F, 0.5F, n, m});
  w.performs(1.0 * n * n * m);
  const auto want = w.expect(c, sumOfProducts(m + 1));
  for (int i = 0; i < n * n; ++i) {
    want[i] *= 0.5;
    for (int k = 0; k < m; ++k) want[i] += 0.75 * a[i / n * m + k] * a[i % n * m + k];
  }
}

BENCHMARK(loops, matvec) {
  const int width = w.size(1100, 45);
  const int height = w.size(6000, 300);
  const auto matrix = w.input<float>(width * height, -1, 1);
  const auto x = w.input<float>(width, -1, 1);
  const auto y = w.output<float>(height);
  w.launch({roundUp(height, 256)}, {256}, {matrix, x, width, height, y});
  w.performs(1.0 * width * height);
  multiply(matrix, x, w.expect(y, sumOfProducts(width)), height, 1, width);
}

BENCHMARK(loops, nbody) {
  constexpr float kSoftening = 0.25F;
  const int n = w.size(2560, 256);
  const auto bodies = w.input<float>(4 * n, -1, 1);
  for (int i = 0; i < n; ++i) bodies[4 * i + 3] = w.random(0, 1) / n;
  const auto acceleration = w.output<float>(4 * n);
  w.launch({roundUp(n, 128)}, {128}, {bodies, acceleration, n, kSoftening, Local{128 * 16}});
  w.performs((12 + kDivision) * n * n);
  // The masses add up to less than 1, and the softening keeps a unit mass's pull below 1.6.
  const auto want = w.expect(acceleration, roundings(n + 30, 1.6));
  std::fill(want.begin(), want.end(), 0);
  for (int i = 0; i < 4 * n; i += 4) {
    for (int j = 0; j < 4 * n; j += 4) {
      const double r[3] = {bodies[j] - bodies[i], bodies[j + 1] - bodies[i + 1], bodies[j + 2] - bodies[i + 2]};
      const double distance2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + kSoftening;
      const double pull = bodies[j + 3] / (distance2 * std::sqrt(distance2));
      for (int axis = 0; axis < 3; ++axis) want[i + axis] += r[axis] * pull;
    }
  }
}

BENCHMARK(loops, convolution) {
  constexpr int kFilter = 7;
  const size_t n = w.size(768, 32);
  const int padded = n + kFilter - 1;
  const auto input = w.input<float>(padded * padded, 0, 1);
  const auto filter = w.input<float>(kFilter * kFilter, -1, 1);
  const auto output = w.filled<float>(n * n, 0);
  w.launch({n, n}, {16, 16}, {input, filter, output, padded, kFilter});
  w.performs(1.0 * kFilter * kFilter * n * n);
  const auto want = w.expect(output, sumOfProducts(kFilter * kFilter));
  for (size_t y = 0; y < n; ++y) {
    for (int tap = 0; tap < kFilter * kFilter; ++tap) {
      const float* row = &input[(y + tap / kFilter) * padded + tap % kFilter];
      for (size_t x = 0; x < n; ++x) want[y * n + x] += double{filter[tap]} * row[x];
    }
  }
}

BENCHMARK(loops, kmeans) {
  constexpr int kClusters = 12;
  constexpr int kDimensions = 30;
  const int points = w.size(60'000, 300);
  const auto features = w.input<float>(kDimensions * points, 0, 256);
  const auto centres = w.input<float>(kDimensions * kClusters, 0, 256);
  // Whole coordinates make every distance exact.
  for (const auto& buffer : {features, centres}) {
    for (float& coordinate : buffer) coordinate = std::floor(coordinate);
  }
  const auto membership = w.output<int>(points);
  w.launch({roundUp(points, 256)}, {256}, {features, centres, membership, points, kClusters, kDimensions});
  w.performs(2.0 * points * kClusters * kDimensions);
  const auto want = w.expect(membership);
  for (int point = 0; point < points; ++point) {
    float distances[kClusters] = {};
    for (int d = 0; d < kDimensions; ++d) {
      for (int c = 0; c < kClusters; ++c) {
        const float delta = features[d * points + point] - centres[c * kDimensions + d];
        distances[c] += delta * delta;
      }
    }
    want[point] = std::min_element(distances, distances + kClusters) - distances;
  }
}

BENCHMARK(loops, spmv_csr) {
  constexpr int kLongestRow = 40;
  const int rows = w.size(150'000, 500);
  const auto row_start = w.filled<int>(rows + 1, 0);
  for (int row = 0; row < rows; ++row) row_start[row + 1] = row_start[row] + static_cast<int>(w.random(0, kLongestRow));
  const auto values = w.input<float>(row_start[rows], -1, 1);
  const auto columns = w.input<int>(row_start[rows], 0, 4000);
  const auto x = w.input<float>(rows, -1, 1);
  const auto y = w.output<float>(rows);
  w.launch({roundUp(rows, 128)}, {128}, {values, columns, row_start, x, rows, y});
  const auto want = w.expect(y, sumOfProducts(kLongestRow));
  for (int row = 0; row < rows; ++row) {
    want[row] = 0;
    for (int j = row_start[row]; j < row_start[row + 1]; ++j) {
      columns[j] = (columns[j] + row) % rows;  // A band along the diagonal.
      want[row] += double{values[j]} * x[columns[j]];
    }
  }
}

// Its scalar argument changes at every launch.
BENCHMARK(loops, shortest_paths) {
  const uint32_t n = w.size(256, 32);
  const auto length = w.updated(w.input<uint32_t>(n * n, 1, 1000));
  for (uint32_t via = 0; via < n; ++via) w.launch({n, n}, {16, 16}, {length, n, via});
  w.performs(2.0 * n * n * n);
  const auto want = w.expect(length);
  for (uint32_t via = 0; via < n; ++via) {
    for (uint32_t from = 0; from < n; ++from) {
      for (uint32_t to = 0; to < n; ++to) {
        want[from * n + to] = std::min(want[from * n + to], want[from * n + via] + want[via * n + to]);
      }
    }
  }
}

}  // namespace
}  // namespace plumbcl::bench
