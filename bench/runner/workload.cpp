#include "bench/runner/workload.h"

#include <cstdio>
#include <utility>

namespace plumbcl::bench {

Workload::Workload(std::string name, std::string source, bool small)
    : name_(std::move(name)), source_(std::move(source)), small_(small) {}

// The distributions of <random> differ between libraries, and the inputs must not. This is Knuth's MMIX generator.
double Workload::random(double low, double high) {
  random_state_ = random_state_ * 6364136223846793005U + 1442695040888963407U;
  return low + (high - low) * static_cast<double>(random_state_ >> 11) * 0x1p-53;
}

void Workload::launch(Range global, Range local, std::initializer_list<Argument> arguments) {
  launches_.push_back({std::move(global), std::move(local), arguments});
}

std::string Workload::describeMismatch(size_t wrong, size_t total, size_t first, long double got, long double want) {
  char text[200];
  std::snprintf(text, sizeof text, "%zu of %zu elements differ; [%zu] is %.20Lg, not %.20Lg", wrong, total, first, got,
                want);
  return text;
}

std::span<std::byte> Workload::allocate(size_t bytes) {
  return memories_.emplace_back(Memory{.initial = std::vector<std::byte>(bytes)}).initial;
}

std::vector<Benchmark>& benchmarks() {
  static std::vector<Benchmark> list;
  return list;
}

}  // namespace plumbcl::bench
