// Runs a kernel on both executors.
#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <string>
#include <vector>

#include "tests/support/kernel.h"

namespace plumbcl::test {

inline const std::string kOpenCl3 = " -cl-std=CL3.0";

// What `kernel void k(global int* out, global const int* in)` leaves in the first `count` elements of `out`, which must
// be the same on both executors. `out` starts as zeros, and in[i] is i: a number that the optimiser does not know.
inline std::vector<int> evaluate(const std::string& source, size_t count, const std::string& options = "",
                                 const Shape& shape = {.global = 1}) {
  std::vector<int> numbers(1024);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto run = [&](const std::string& executor) {
    const Buffer<int> out(count, Guard::After);
    Program(source, options + executor).kernel().run(shape, out, Buffer<int>(numbers));
    return out.read();
  };
  std::vector<int> reference = run(kReference);
  EXPECT_EQ(run(""), reference) << "the executors disagree";
  return reference;
}

inline std::string kernelWith(const std::string& body) {
  return "kernel void k(global int* out, global const int* in) {\n" + body + "\n}\n";
}

}  // namespace plumbcl::test
