// Evaluates many expressions in one kernel, each on arguments of its own.
#pragma once

#include <string>
#include <vector>

#include "tests/math/arguments.h"

namespace plumbcl::test {

// The build option for code without fused multiply-add or half conversions.
inline constexpr const char* kOnSse4 = " -plumbcl-isa=sse4";

// An expression may read x, y and z of type T and the int n. It may store in t, a T, and in i, an int.
struct Evaluation {
  std::string expression;
  // As many for every expression of a kernel.
  std::vector<Arguments> arguments;
};

// For each expression, its value for each of its arguments.
using Results = std::vector<std::vector<double>>;

// `declarations` go before the kernel.
Results evaluate(const Format& format, const std::vector<Evaluation>& evaluations, const std::string& options = "",
                 const std::string& declarations = "");

// Reports the first result of each expression that differs.
void expectIdentical(const std::vector<Evaluation>& evaluations, const Results& actual, const Results& expected);

}  // namespace plumbcl::test
