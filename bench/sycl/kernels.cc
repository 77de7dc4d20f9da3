// Five kernels as people write them in SYCL. Prints "NAME MILLISECONDS" for each, after checking its answer.
#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>

namespace {

sycl::queue& queue() {
  static sycl::queue instance(sycl::cpu_selector_v, sycl::property::queue::in_order());
  return instance;
}

// Never freed: the process measures and ends.
template <typename T>
T* allocate(size_t count) {
  return sycl::malloc_shared<T>(count, queue());
}

float* noise(size_t count) {
  static std::minstd_rand random;
  float* values = allocate<float>(count);
  std::generate_n(values, count, [] { return std::uniform_real_distribution<float>(0, 1)(random); });
  return values;
}

// The least time of a run in 0.3 s, the first of which compiles.
template <typename Launch>
double leastMilliseconds(const Launch& launch) {
  const auto once = [&] {
    const auto start = std::chrono::steady_clock::now();
    launch();
    queue().wait_and_throw();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  double least = once();
  for (double spent = 0; spent < 300;) {
    const double time = once();
    spent += time;
    least = std::min(least, time);
  }
  return least;
}

void expect(double found, double wanted) {
  if (!(std::abs(found - wanted) <= 1e-3 * std::abs(wanted))) throw std::runtime_error("wrong answer");
}

// A two-dimensional range over shared memory.
double matmul() {
  constexpr size_t kSize = 512;
  const float *a = noise(kSize * kSize), *b = noise(kSize * kSize);
  float* c = allocate<float>(kSize * kSize);
  const double time = leastMilliseconds([&, n = kSize] {
    queue().parallel_for(sycl::range(n, n), [=](sycl::id<2> at) {
      float sum = 0;
      for (size_t k = 0; k < n; ++k) sum += a[at[0] * n + k] * b[k * n + at[1]];
      c[at[0] * n + at[1]] = sum;
    });
  });
  for (size_t i = 0; i < kSize * kSize; i += 97) {
    double sum = 0;
    for (size_t k = 0; k < kSize; ++k) sum += a[i / kSize * kSize + k] * b[k * kSize + i % kSize];
    expect(c[i], sum);
  }
  return time;
}

// Buffers and accessors.
double stencil() {
  constexpr size_t kSize = 2048;
  const float* values = noise(kSize * kSize);
  sycl::buffer<float, 2> from(values, {kSize, kSize}), to(sycl::range(kSize, kSize));
  const double time = leastMilliseconds([&, n = kSize] {
    queue().submit([&](sycl::handler& handler) {
      sycl::accessor in(from, handler, sycl::read_only);
      sycl::accessor out(to, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(sycl::range(n, n), [=](sycl::id<2> at) {
        const size_t y = at[0], x = at[1];
        if (y == 0 || x == 0 || y == n - 1 || x == n - 1) return;
        out[y][x] = 0.25f * (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]);
      });
    });
  });
  const sycl::host_accessor out(to, sycl::read_only);
  for (size_t y = 1; y < kSize - 1; ++y) {
    for (size_t x = 1; x < kSize - 1; ++x) {
      const float* centre = values + y * kSize + x;
      expect(out[y][x], 0.25 * (*(centre - kSize) + centre[kSize] + centre[-1] + centre[1]));
    }
  }
  return time;
}

// An nd_range with a local accessor, barriers and a float atomic.
double dot() {
  constexpr size_t kCount = 1 << 22, kGroup = 256;
  const float *x = noise(kCount), *y = noise(kCount);
  float* total = allocate<float>(1);
  const double time = leastMilliseconds([&] {
    *total = 0;
    queue().submit([&](sycl::handler& handler) {
      sycl::local_accessor<float> partial(kGroup, handler);
      handler.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=](sycl::nd_item<1> item) {
        const size_t me = item.get_local_id(0);
        partial[me] = x[item.get_global_id(0)] * y[item.get_global_id(0)];
        for (size_t half = item.get_local_range(0) / 2; half > 0; half /= 2) {
          sycl::group_barrier(item.get_group());
          if (me < half) partial[me] += partial[me + half];
        }
        if (me != 0) return;
        sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) += partial[0];
      });
    });
  });
  expect(*total, std::inner_product(x, x + kCount, y, 0.0));
  return time;
}

// Vectors and built-in maths.
double nbody() {
  constexpr size_t kCount = 4096;
  const auto* bodies = reinterpret_cast<const sycl::float4*>(noise(4 * kCount));
  auto* forces = allocate<sycl::float4>(kCount);
  const auto forceOn = [=, n = kCount](size_t i) {
    sycl::float4 force(0);
    for (size_t j = 0; j < n; ++j) {
      sycl::float4 apart = bodies[j] - bodies[i];
      apart.w() = 0;
      const float inverse = sycl::rsqrt(sycl::dot(apart, apart) + 0.01f);
      force += apart * (bodies[j].w() * inverse * inverse * inverse);
    }
    return force;
  };
  const double time =
      leastMilliseconds([&] { queue().parallel_for(kCount, [=](sycl::id<1> i) { forces[i] = forceOn(i); }); });
  for (size_t i = 0; i < kCount; i += 61) expect(sycl::length(forces[i]), sycl::length(forceOn(i)));
  return time;
}

// Integer atomics, on a range that DPC++ rounds up.
double histogram() {
  constexpr size_t kCount = 2'000'003, kBins = 256;
  const float* values = noise(kCount);
  int* bins = allocate<int>(kBins);
  const double time = leastMilliseconds([&] {
    std::fill_n(bins, kBins, 0);
    queue().parallel_for(kCount, [=](sycl::id<1> i) {
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
          bins[int(values[i] * 256) & 255]) += 1;
    });
  });
  for (size_t i = 0; i < kCount; ++i) --bins[int(values[i] * 256) & 255];
  expect(std::count(bins, bins + kBins, 0), kBins);
  return time;
}

}  // namespace

int main() {
  const std::pair<const char*, double (*)()> kernels[] = {
      {"matmul", matmul}, {"stencil", stencil}, {"dot", dot}, {"nbody", nbody}, {"histogram", histogram}};
  for (const auto& [name, measure] : kernels) std::printf("%s %.4f\n", name, measure());
}
