#include "bench/runner/limits.h"

#include <sched.h>
#include <sys/mman.h>

#include <barrier>
#include <thread>

namespace plumbcl::bench {
namespace {

// A machine with narrower vectors takes several registers for one of these.
using Floats = float __attribute__((vector_size(64), aligned(4)));
constexpr size_t kLanes = sizeof(Floats) / sizeof(float);
constexpr size_t kFarBytes = size_t{512} << 20;

// `kVectors` fill twelve registers, which is more than two pipelines of four stages need.
template <size_t kVectors>
[[gnu::always_inline]] inline float multiplyAdd(size_t operations, float factor) {
  Floats sums[kVectors];
  for (size_t i = 0; i < kVectors; ++i) sums[i] = Floats{} + static_cast<float>(i);
  for (size_t done = 0; done < operations; done += kVectors * kLanes) {
#pragma GCC unroll 16
    for (Floats& sum : sums) sum = sum * factor + factor;
  }
  for (size_t i = 1; i < kVectors; ++i) sums[0] += sums[i];
  float total = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) total += sums[0][lane];
  return total;
}

[[gnu::target("avx512f")]] float multiplyAddAvx512(size_t operations, float factor) {
  return multiplyAdd<12>(operations, factor);
}
[[gnu::target("avx2,fma")]] float multiplyAddAvx2(size_t operations, float factor) {
  return multiplyAdd<6>(operations, factor);
}

float multiplyAddHere(size_t operations, float factor) {
  if (__builtin_cpu_supports("avx512f")) return multiplyAddAvx512(operations, factor);
  return __builtin_cpu_supports("fma") ? multiplyAddAvx2(operations, factor) : multiplyAdd<3>(operations, factor);
}

// Several streams at once keep more lines on their way than one does.
[[gnu::target_clones("avx512f", "avx2", "default")]] float readAll(const Floats* from, size_t count) {
  constexpr size_t kStreams = 4;
  Floats sums[kStreams] = {};
  for (size_t i = 0; i < count / kStreams; ++i) {
#pragma GCC unroll 4
    for (size_t stream = 0; stream < kStreams; ++stream) sums[stream] += from[stream * (count / kStreams) + i];
  }
  const Floats sum = sums[0] + sums[1] + sums[2] + sums[3];
  float total = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) total += sum[lane];
  return total;
}

std::vector<int> allowedCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {sched_getcpu()};
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

size_t coreCount() { return allowedCores().size(); }

// Threads that keep waking each other would otherwise end up on one core.
void keepTo(int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
}

// The least time in which every core runs `share` once.
double leastSeconds(int rounds, const std::function<float(size_t core)>& share) {
  Result least;
  std::optional<Stopwatch> round;
  std::barrier together(static_cast<ptrdiff_t>(coreCount()), [&]() noexcept {
    if (round) least.keepLeast(round->seconds());
    round.emplace();
  });
  std::vector<std::jthread> threads;
  threads.reserve(coreCount());
  for (size_t core = 0; core < coreCount(); ++core) {
    threads.emplace_back([&, core] {
      keepTo(allowedCores()[core]);
      together.arrive_and_wait();
      for (int count = 0; count < rounds; ++count) {
        [[maybe_unused]] const volatile float kept = share(core);
        together.arrive_and_wait();
      }
    });
  }
  threads.clear();
  return *least.value;
}

// In seconds, with the array in whichever cache holds it.
double timeToRead(size_t bytes, int rounds) {
  constexpr size_t kBytesWorthTiming = size_t{32} << 20;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  madvise(pages, bytes, MADV_HUGEPAGE);
  const size_t count = bytes / sizeof(Floats) / coreCount();
  const size_t passes = kBytesWorthTiming / bytes + 1;
  const auto shareOf = [&](size_t core) { return static_cast<Floats*>(pages) + core * count; };
  leastSeconds(1, [&](size_t core) { return std::fill_n(shareOf(core), count, Floats{} + 1), 0.0F; });
  const double seconds = leastSeconds(rounds, [&](size_t core) {
    float total = 0;
    for (size_t pass = 0; pass < passes; ++pass) {
      total += readAll(shareOf(core), count);
      asm volatile("" ::: "memory");
    }
    return total;
  });
  munmap(pages, bytes);
  return seconds / static_cast<double>(passes);
}

}  // namespace

Peaks measurePeaks() {
  constexpr size_t kOperations = 200'000'000;
  const volatile float factor = 0.5F;
  const double seconds = leastSeconds(50, [&](size_t) { return multiplyAddHere(kOperations, factor); });
  return {.operations_per_second = static_cast<double>(coreCount() * kOperations) / seconds,
          .bytes_per_second = kFarBytes / timeToRead(kFarBytes, 10)};
}

Limit limitOf(const Workload& workload, const Peaks& peaks) {
  size_t bytes = 0;
  for (const Workload::Memory& memory : workload.memories()) bytes += memory.initial.size();
  const double moving = timeToRead(bytes, 10) * static_cast<double>(workload.launches().size());
  const double computing = workload.operations() / peaks.operations_per_second;
  return {1e3 * std::max(moving, computing), computing > moving ? "arithmetic" : "bandwidth"};
}

}  // namespace plumbcl::bench
