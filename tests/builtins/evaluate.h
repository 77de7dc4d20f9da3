// Evaluates many OpenCL C expressions in one kernel, on both executors, and compares them with models on the host.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <optional>

#include "tests/builtins/scalar.h"
#include "tests/support/kernel.h"

namespace plumbcl::test {

// A test that runs once for each of a list of types.
class TypeTest : public testing::TestWithParam<Scalar> {};
#define PLUMBCL_INSTANTIATE(Suite, types) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(types), testing::PrintToStringParamName())

// Build options that select each executor.
inline const std::array<std::string, 2> kExecutors = {kReference, ""};

// Builds as OpenCL C 3.0, with half enabled and T naming `type`.
Program buildFor(const Scalar& type, const std::string& source, const std::string& options);

// `text` with each # replaced by `replacement`.
std::string substitute(std::string text, const std::string& replacement);

// The values of x, y and z. A work-item's vector starts at the element of its id, so the last few start none.
struct Operands {
  static constexpr size_t kWidest = 16;

  // Every pair of edge values in x and y, and then a seeded sample.
  explicit Operands(const Scalar& type);
  size_t workItems() const { return columns[0].size() - kWidest; }
  Number at(size_t operand, size_t index) const { return type.decode(columns.at(operand)[index]); }

  Scalar type;
  std::array<Column, 3> columns;
  // More options for the optimised build.
  std::string tuning;
};

struct Expression {
  // Uses x, y and z, which have `width` components. A # stands for the width's suffix.
  std::string text;
  unsigned width;
  Scalar result;
  unsigned result_width;
};

// For each expression, the components of each work-item's result. It is a failure if the executors disagree.
std::vector<Column> evaluate(const Operands& operands, const std::vector<Expression>& expressions);

// An empty result is one that the specification leaves undefined.
using Model = std::function<std::optional<Number>(Number x, Number y, Number z)>;

struct Check {
  std::string text;
  Scalar result;
  Model model;
  // Zero asks for the correctly rounded value.
  Number ulps = 0;
};

// Whether `actual` is within `ulps` of `exact`.
bool isClose(const Scalar& type, uint64_t actual, Number exact, Number ulps);

// Scalars and one vector width, which differs between types. A full run has them all.
std::vector<unsigned> widthsFor(const Scalar& type);

// Checks element-wise functions at the given widths, which must also agree with each other bit for bit.
void expectElementwise(const Operands& operands, const std::vector<Check>& checks, const std::vector<unsigned>& widths);
void expectElementwise(const Scalar& type, const std::vector<Check>& checks);

}  // namespace plumbcl::test
