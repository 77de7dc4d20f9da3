// Evaluates many expressions in one kernel, each on arguments of its own.
#pragma once

#include <string>
#include <vector>

#include "tests/math/arguments.h"

namespace plumbcl::test {

// An expression may read x, y and z of type T and the int n. It may store in t, a T, and in i, an int.
struct Evaluation {
  std::string expression;
  // As many for every expression of a kernel.
  std::vector<Arguments> arguments;
};

// For each expression, its value for each of its arguments. `declarations` go before the kernel.
std::vector<std::vector<double>> evaluate(const Format& format, const std::vector<Evaluation>& evaluations,
                                          const std::string& options = "", const std::string& declarations = "");

// Fails the test at the first result that differs.
void expectIdentical(const Evaluation& evaluation, const std::vector<double>& actual,
                     const std::vector<double>& expected);

}  // namespace plumbcl::test
