// Runs one kernel on both executors, for tests that compare them.
#pragma once

#include <string>
#include <vector>

#include "tests/support/kernel.h"

namespace plumbcl::test {

struct Outcome : Report {
  std::vector<cl_int> output;
};

// The source defines `kernel void k(global int* out)`, or `k(global int* out, global const int* in)`. `out` starts as
// zeros and `in` as fixed pseudo-random numbers below 1000. Each has `ints_per_item` elements for every work-item, and
// ends at a guard page.
class TestKernel {
 public:
  explicit TestKernel(std::string source, std::string options = "", size_t ints_per_item = 1)
      : source_(std::move(source)), options_(std::move(options)), ints_per_item_(ints_per_item) {}

  // Each call builds afresh, so that it gets the variant made for `shape`. `tuning` is more options: atWidth(8).
  Outcome runOptimized(const Shape& shape, const std::string& tuning = "") const;
  Outcome runReference(const Shape& shape) const { return run(shape, kReference); }

 private:
  Outcome run(const Shape& shape, const std::string& more_options) const;

  std::string source_;
  std::string options_;
  size_t ints_per_item_;
};

}  // namespace plumbcl::test
