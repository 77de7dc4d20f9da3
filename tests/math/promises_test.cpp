// What programs rely on although the specification does not promise it.
#include <gtest/gtest.h>

#include "tests/math/evaluate.h"

namespace plumbcl::test {
namespace {

struct Known {
  std::string expression;
  Arguments arguments;
  double result;
};

void expectResults(const Format& format, const std::vector<Known>& knowns, const std::string& options = "") {
  std::vector<Evaluation> evaluations;
  Results expected;
  for (const Known& known : knowns) {
    evaluations.push_back({known.expression, {known.arguments}});
    expected.push_back({known.result});
  }
  expectIdentical(evaluations, evaluate(format, evaluations, options), expected);
}

class Promises : public testing::TestWithParam<Format> {};

TEST_P(Promises, RoundNumbersGiveExactResults) {
  expectResults(GetParam(), {
                                {"pow(x, y)", {-3, 5}, -243},
                                {"pow(x, y)", {2, -20}, 0x1p-20},
                                {"pow(x, y)", {49, 0.5}, 7},
                                {"exp2(x)", {-140}, 0x1p-140},
                                {"log2(x)", {0x1p-140}, -140},
                                {"log10(x)", {1000}, 3},
                                {"cbrt(x)", {-27}, -3},
                                {"rsqrt(x)", {16}, 0.25},
                                {"hypot(x, y)", {3, 4}, 5},
                                {"tgamma(x)", {11}, 3628800},
                            });
}

TEST_P(Promises, BoundedFunctionsStayInBounds) {
  const Domain domain{-7, 7, Stress::RightAngles};
  std::vector<Evaluation> evaluations;
  for (const char* expression : {"sin(x)", "cos(x)", "tanh(x)", "erf(x)", "1 / cosh(x)"}) {
    evaluations.push_back({expression, sampleArguments(GetParam(), domain, false, 1 << 14)});
  }
  const auto results = evaluate(GetParam(), evaluations);
  for (size_t i = 0; i < evaluations.size(); ++i) {
    for (size_t k = 0; k < results[i].size(); ++k) {
      ASSERT_FALSE(std::abs(results[i][k]) > 1) << evaluations[i].expression << " with " << evaluations[i].arguments[k];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Math, Promises, testing::Values(kFloat, kDouble), testing::PrintToStringParamName());

TEST(FlushToZero, SpoilsNoNormalResult) {
  expectResults(kFloat,
                {
                    {"hypot(x, y)", {0x1p-63, 0x3p-65}, 0x5p-65},
                    {"fmod(x, y)", {0x1.400002p-108, 0x1.000002p-110}, 0x1p-110},
                    {"ldexp(x, n)", {.x = 0x1p127, .n = -253}, 0x1p-126},
                    {"expm1(x)", {0x1p-126}, 0x1p-126},
                },
                "-cl-denorms-are-zero");
}

TEST(NativeMath, IsSaneAtZeroAndInfinity) {
  expectResults(kFloat, {
                            {"native_exp(x)", {0}, 1},
                            {"native_exp(x)", {-INFINITY}, 0},
                            {"native_exp(x)", {-1000}, 0},
                            {"native_exp(x)", {INFINITY}, INFINITY},
                            {"native_exp(x)", {NAN}, NAN},
                            {"native_powr(x, y)", {0, 0.5}, 0},
                            {"native_powr(x, y)", {1, 100}, 1},
                            {"native_sin(x)", {0}, 0},
                            {"native_sin(x)", {INFINITY}, NAN},
                            {"native_cos(x)", {0}, 1},
                            {"fabs(native_cos(x))", {0x1p100}, 1},
                        });
}

}  // namespace
}  // namespace plumbcl::test
