// Arguments that try a function: special values, then a seeded sample.
#pragma once

#include <iosfwd>
#include <vector>

#include "tests/math/format.h"

namespace plumbcl::test {

// Kernels read it as four doubles.
struct Arguments {
  double x = 0;
  double y = 0;
  double z = 0;
  // An int.
  double n = 0;
};

std::ostream& operator<<(std::ostream& out, const Arguments& arguments);

// Where a function is hardest to get right.
enum class Stress {
  None,
  // x is close to a multiple of pi / 2.
  RightAngles,
  // x is a logarithm of any finite number.
  Exponents,
  // x^y and x^n are any finite number, with x close to 1.
  Powers,
  // x / y is close to a multiple of 1/2.
  Quotients,
  // x * y + z cancels, or is close to a tie.
  Sums,
};

struct Domain {
  // Half of the sample lies in this range, and the rest anywhere.
  double low = -4;
  double high = 4;
  Stress stress = Stress::None;
  // The function promises nothing outside the range.
  bool closed = false;
};

// The special values come in every pair when `binary`.
std::vector<Arguments> sampleArguments(const Format& format, const Domain& domain, bool binary, size_t count);

}  // namespace plumbcl::test
