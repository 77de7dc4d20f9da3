// A function gives the same bits however it is reached: in a vector, at any width, on any processor, or
// folded by the optimiser.
#include <gtest/gtest.h>

#include "tests/math/evaluate.h"
#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

constexpr size_t kCount = 2048;

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::vector<Evaluation> onSample(const Format& format, const std::vector<std::string>& expressions) {
  std::vector<Evaluation> evaluations;
  evaluations.reserve(expressions.size());
  for (const std::string& expression : expressions) {
    evaluations.push_back({expression, sampleArguments(format, {}, true, kCount)});
  }
  return evaluations;
}

// The first of each pair runs optimised, and the second on the reference executor.
void expectSameBits(const Format& format, const Pairs& pairs, const std::string& declarations = "") {
  std::vector<std::string> firsts, seconds;
  for (const auto& [first, second] : pairs) {
    firsts.push_back(first);
    seconds.push_back(second);
  }
  const std::vector<Evaluation> evaluations = onSample(format, firsts);
  const auto actual = evaluate(format, evaluations, "", declarations);
  const auto expected = evaluate(format, onSample(format, seconds), kReference);
  expectIdentical(evaluations, actual, expected);
}

class Consistency : public testing::TestWithParam<Format> {};

TEST_P(Consistency, VectorsMatchScalars) {
  const std::string declarations = "#define V(width) " + std::string(GetParam().name) + R"(##width
      T quotient(V(3) x, V(3) y) { int3 q; remquo(x, y, &q); return q.z; }
      T cosine(V(2) x) { V(2) c; sincos(x, &c); return c.y; }
      T exponent(V(4) x) { int4 e; frexp(x, &e); return e.w; })";
  expectSameBits(GetParam(),
                 {
                     {"pow((V(2))(z, x), (V(2))(x, y)).y", "pow(x, y)"},
                     {"log((V(3))(z, y, x)).z", "log(x)"},
                     {"exp((V(4))(y, z, x, y)).z", "exp(x)"},
                     {"round((V(8))((V(4))y, z, x, y, z)).s5", "round(x)"},
                     {"fma((V(16))((V(8))z, (V(8))x), (V(16))y, (V(16))z).sf", "fma(x, y, z)"},
                     {"fmin((V(3))(z, x, y), (V(3))(x, y, z)).y", "fmin(x, y)"},
                     {"fmax((V(4))(z, z, z, x), y).w", "fmax(x, y)"},
                     {"ldexp((V(2))(y, x), n).y", "ldexp(x, n)"},
                     {"pown((V(2))(y, x), (int2)(3, n)).y", "pown(x, n)"},
                     {"quotient((V(3))(y, z, x), (V(3))(z, x, y))", "remquo(x, y, &i), i"},
                     {"cosine((V(2))(y, x))", "cos(x)"},
                     {"exponent((V(4))(y, z, y, x))", "frexp(x, &i), i"},
                 },
                 declarations);
}

TEST_P(Consistency, ConstantArgumentsChangeNoBit) {
  Pairs pairs;
  for (const char* expression :
       {"pow(x, (T)2)", "pow(x, (T)3)", "pow(x, (T)0.5f)", "pow(x, (T)1.5f)", "pow(x, (T)-1)", "pow((T)2, x)",
        "powr(x, (T)2)", "pown(x, 3)", "ldexp(x, -3)", "fmod(x, (T)3)", "fmax(x, (T)0)", "fmin((T)-0.0f, x)",
        "fmax((T)-0.0f, (T)0)", "fmin((T)0, (T)-0.0f)", "sin((T)3)", "log((T)0)", "rsqrt((T)3)", "erfc((T)2)"}) {
    pairs.emplace_back(expression, expression);
  }
  expectSameBits(GetParam(), pairs);
}

TEST_P(Consistency, ProcessorsWithoutFmaAgree) {
  const std::vector<Evaluation> evaluations =
      onSample(GetParam(), {"exp(x)", "log(x)", "sin(x)", "pow(x, y)", "rsqrt(x)", "round(x)", "fmod(x, y)"});
  expectIdentical(evaluations, evaluate(GetParam(), evaluations, kOnSse4),
                  evaluate(GetParam(), evaluations, kReference));
}

INSTANTIATE_TEST_SUITE_P(Math, Consistency, testing::Values(kFloat, kDouble, kHalf), testing::PrintToStringParamName());

TEST(MathWidths, RarePathsLeaveOtherLanesAlone) {
  const std::vector<Evaluation> evaluations = onSample(kFloat, {"sin(x)", "log(x)", "pow(x, y)", "fmod(x, y)"});
  const auto expected = evaluate(kFloat, evaluations, kReference);
  for (const unsigned width : {1, 4, 16}) {
    SCOPED_TRACE(width);
    expectIdentical(evaluations, evaluate(kFloat, evaluations, atWidth(width)), expected);
  }
}

}  // namespace
}  // namespace plumbcl::test
