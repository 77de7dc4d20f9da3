// Every function, in every type, against MPFR. The worst errors are properties of the tests: see --gtest_output.
#include <gtest/gtest.h>

#include "tests/math/evaluate.h"
#include "tests/math/functions.h"
#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

struct Case {
  Family family;
  Format format;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.family.name << '_' << c.format; }
};

std::vector<Case> everyCase() {
  std::vector<Case> cases;
  for (const Family& family : families()) {
    for (const Format& format : family.formats) cases.push_back({family, format});
  }
  return cases;
}

// The cases for which the specification and C99's Annex F allow no error.
bool isPrescribed(const Function& function, const Arguments& a, const Exact& truth) {
  const auto isEdge = [](double value) { return value == 0 || std::isinf(value); };
  if (truth.isZeroOrNotFinite() || isEdge(a.x)) return true;
  if (function.expression.ends_with(", y)") && isEdge(a.y)) return true;
  if (function.expression.ends_with(", n)") && a.n == 0) return true;
  return function.expression.starts_with("pow") && a.x == 1;
}

// Fails the test at the first result that is out of bounds.
void expectAccurate(const Function& function, const Format& format, const std::vector<Arguments>& arguments,
                    const std::vector<double>& results) {
  const double limit = format == kHalf ? function.allowance.half : function.allowance.float_and_double;
  double worst = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    Exact truth(0, limit == 0 ? Exact::kUnrounded : Exact::kAmple);
    function.truth.oracle(truth.get(), arguments[i], format);
    const double rounded = truth.roundedTo(function.isInteger() ? kDouble : format);
    const double error = limit == 0 ? 0 : truth.ulpsFrom(results[i], format, function.allowance.least_magnitude);
    const bool exact = limit == 0 || isPrescribed(function, arguments[i], truth);
    ASSERT_TRUE(exact ? identical(results[i], rounded) : error <= limit)
        << function.expression << " with " << arguments[i] << " is " << std::hexfloat << results[i] << ", not "
        << rounded << std::defaultfloat << " (" << error << " ulps)";
    worst = std::max(worst, error);
  }
  if (limit > 0) testing::Test::RecordProperty(function.expression, std::to_string(worst));
}

class Accuracy : public testing::TestWithParam<Case> {};

TEST_P(Accuracy, IsWithinTheLimitOnBothExecutors) {
  const auto& [family, format] = GetParam();
  const size_t count = fullRun() ? 1 << 17 : 1 << 12;
  std::vector<Evaluation> evaluations;
  evaluations.reserve(family.functions.size());
  for (const Function& function : family.functions) {
    evaluations.push_back(
        {function.expression, sampleArguments(format, function.domain, function.truth.binary, count)});
  }

  const auto optimised = evaluate(format, evaluations, family.options, family.declarations);
  const auto reference = evaluate(format, evaluations, family.options + kReference, family.declarations);
  for (size_t i = 0; i < evaluations.size(); ++i) {
    expectAccurate(family.functions[i], format, evaluations[i].arguments, reference[i]);
  }
  expectIdentical(evaluations, optimised, reference);
}

INSTANTIATE_TEST_SUITE_P(Math, Accuracy, testing::ValuesIn(everyCase()), testing::PrintToStringParamName());

}  // namespace
}  // namespace plumbcl::test
