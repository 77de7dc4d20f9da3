// Every maths function of the specification, with its true value and the error that it is allowed.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/math/arguments.h"
#include "tests/math/exact.h"

namespace plumbcl::test {

using Oracle = std::function<void(mpfr_ptr result, const Arguments&, const Format&)>;

struct Truth {
  Oracle oracle;
  // Whether it reads more than x.
  bool binary = false;
};

// In ulps. Zero asks for the correctly rounded result.
struct Allowance {
  double float_and_double = 0;
  double half = 0;
  // Smaller results are allowed the absolute error of one this large.
  double least_magnitude = 0;
};

struct Function {
  std::string expression;
  Truth truth;
  Allowance allowance;
  Domain domain;

  bool isInteger() const { return expression.ends_with(", i") || expression.starts_with("ilogb"); }
};

// Functions that share a kernel.
struct Family {
  std::string name;
  std::vector<Function> functions;
  std::vector<Format> formats{kFloat, kDouble, kHalf};
  std::string declarations;
  std::string options;
};

std::vector<Family> families();

}  // namespace plumbcl::test
