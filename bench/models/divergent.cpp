// Kernels in which neighbouring work-items take different paths.
#include "bench/runner/workload.h"

namespace plumbcl::bench {
namespace {

BENCHMARK(divergent, mandelbrot) {
  constexpr int kLimit = 200;
  const int width = w.size(700, 70);
  const int height = w.size(500, 50);
  const float step = 3.5F / width;
  const auto counts = w.output<int>(width * height);
  w.launch({roundUp(width, 16), roundUp(height, 16)}, {16, 16}, {counts, -2.5F, -1.25F, step, width, height, kLimit});
  // Orbits near the set's edge are chaotic, so there the count depends on which operations are fused.
  const auto want = w.expect(counts, {.outliers = 0.005});
  for (int i = 0; i < width * height; ++i) {
    const int row = i / width;
    const double cr = -2.5 + i % width * double{step};
    const double ci = -1.25 + row * double{step};
    int n = 0;
    for (double zr = 0, zi = 0; n < kLimit && zr * zr + zi * zi <= 4; ++n) {
      const double next = zr * zr - zi * zi + cr;
      zi = 2 * zr * zi + ci;
      zr = next;
    }
    want[i] = n;
    w.performs(7 * n);
  }
}

struct Vector {
  double x, y, z;

  Vector operator-(Vector other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vector operator*(double scale) const { return {x * scale, y * scale, z * scale}; }
  double dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Hit {
  double distance = INFINITY;
  Vector centre{};

  explicit operator bool() const { return std::isfinite(distance); }
};

Hit trace(Buffer<float> spheres, Vector origin, Vector direction) {
  Hit nearest;
  for (size_t i = 0; i < spheres.size(); i += 4) {
    const Vector centre{spheres[i], spheres[i + 1], spheres[i + 2]};
    const Vector to_centre = centre - origin;
    const double along = to_centre.dot(direction);
    const double discriminant = along * along - to_centre.dot(to_centre) + spheres[i + 3] * spheres[i + 3];
    if (discriminant < 0) continue;
    const double distance = along - std::sqrt(discriminant);
    if (distance > 0.01 && distance < nearest.distance) nearest = {distance, centre};
  }
  return nearest;
}

double shade(Buffer<float> spheres, Vector origin, Vector direction, int bounces) {
  constexpr Vector kLight{0.6, 0, -0.8};
  const Hit hit = trace(spheres, origin, direction);
  if (!hit) return 0.1;
  const Vector point = origin - direction * -hit.distance;
  const Vector normal = (point - hit.centre).unit();
  const double direct = normal.dot(kLight) > 0 && !trace(spheres, point, kLight) ? normal.dot(kLight) : 0;
  if (bounces == 0) return direct;
  return direct + 0.5 * shade(spheres, point, direction - normal * (2 * direction.dot(normal)), bounces - 1);
}

BENCHMARK(divergent, ray_trace) {
  constexpr int kSpheres = 24;
  const int size = w.size(400, 40);
  const auto spheres = w.input<float>(4 * kSpheres, -3, 3);
  for (int i = 0; i < kSpheres; ++i) {
    spheres[4 * i + 2] += 8;
    spheres[4 * i + 3] = w.random(0.3, 0.9);
  }
  const auto picture = w.output<float>(size * size);
  w.launch({roundUp(size, 8), roundUp(size, 8)}, {8, 8}, {spheres, kSpheres, picture, size});
  w.performs(2 * 10.0 * kSpheres * size * size);
  // Right to one level of an 8-bit picture, but for rays that graze a sphere or the edge of a shadow.
  const auto want = w.expect(picture, {.absolute = 1.0 / 256, .outliers = 0.002});
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      want[y * size + x] = shade(spheres, {}, Vector{1.0 * x / size - 0.5, 1.0 * y / size - 0.5, 1}.unit(), 1);
    }
  }
}

BENCHMARK(divergent, collatz) {
  constexpr uint64_t kFirst = 1'000'000;
  const size_t n = w.size(100'000, 200);
  const auto steps = w.output<uint32_t>(n);
  w.launch({n}, {}, {kFirst, steps});
  const auto want = w.expect(steps);
  for (size_t i = 0; i < n; ++i) {
    want[i] = 0;
    for (uint64_t x = kFirst + i; x != 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) ++want[i];
    w.performs(2 * 5 * want[i]);
  }
}

BENCHMARK(divergent, primes) {
  const size_t n = w.size(1 << 17, 300);
  const auto is_prime = w.output<int>(n);
  w.launch({n}, {}, {is_prime});
  const auto want = w.expect(is_prime);
  for (uint32_t i = 0; i < n; ++i) {
    const uint32_t number = 2 * i + 3;
    uint32_t divisor = 3;
    for (; divisor * divisor <= number && number % divisor != 0; divisor += 2) w.performs(kDivision + 2);
    want[i] = divisor * divisor > number ? 1 : 0;
  }
}

BENCHMARK(divergent, binary_search) {
  const int length = w.size(100'000, 1000);
  const int count = w.size(250'000, 500);
  const auto table = w.input<int>(length, 1, 4);
  for (int i = 1; i < length; ++i) table[i] += table[i - 1];
  const auto queries = w.input<int>(count, 0, table[length - 1] + 10);
  const auto found = w.output<int>(count);
  w.launch({roundUp(count, 256)}, {256}, {table, length, queries, found, count});
  w.performs(4 * std::log2(length) * count);
  const auto want = w.expect(found);
  for (int i = 0; i < count; ++i) {
    const auto place = std::lower_bound(table.begin(), table.end(), queries[i]);
    want[i] = place != table.end() && *place == queries[i] ? place - table.begin() : -1;
  }
}

}  // namespace
}  // namespace plumbcl::bench
