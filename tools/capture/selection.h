// Which launches to record or replay.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace plumbcl::capture {

// A launch must match both lists. An empty list matches all.
struct Selection {
  // Names, in which * and ? are a shell's wildcards.
  std::vector<std::string> kernels;
  // The first and last of each range.
  std::vector<std::pair<uint64_t, uint64_t>> numbers;

  bool isAll() const { return kernels.empty() && numbers.empty(); }
  bool contains(const std::string& kernel, uint64_t number) const;
};

// From the values of --kernel and --launch. Each of the latter is N, N-M or N-. Throws std::runtime_error.
Selection parseSelection(const std::vector<std::string>& kernels, const std::vector<std::string>& numbers);

}  // namespace plumbcl::capture
