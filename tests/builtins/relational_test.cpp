#include <cmath>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

// Compares each component of each result with `model(expression, work-item, component)`.
void expectBits(const Operands& operands, const std::vector<Expression>& expressions,
                const std::function<uint64_t(size_t, size_t, size_t)>& model) {
  const std::vector<Column> results = evaluate(operands, expressions);
  for (size_t e = 0; e < expressions.size(); ++e) {
    const Expression& expression = expressions[e];
    for (size_t i = 0; i < results[e].size(); ++i) {
      const uint64_t expected = model(e, i / expression.result_width, i % expression.result_width);
      if (results[e][i] == expected) continue;
      ADD_FAILURE() << expression.text << " at width " << expression.width << " gave " << results[e][i] << " for "
                    << expected;
      break;
    }
  }
}

class Comparisons : public TypeTest {};
PLUMBCL_INSTANTIATE(Comparisons, kFloats);

TEST_P(Comparisons, GiveOneForScalarsAndAllBitsForVectors) {
  const Scalar t = GetParam();
  const Number smallest_normal = t.decode(uint64_t{1} << t.fraction_bits);
  const std::vector<std::pair<std::string, std::function<bool(Number, Number)>>> tests = {
      {"isequal(x, y)", std::equal_to()},
      {"isnotequal(x, y)", std::not_equal_to()},
      {"isgreater(x, y)", std::greater()},
      {"isgreaterequal(x, y)", std::greater_equal()},
      {"isless(x, y)", std::less()},
      {"islessequal(x, y)", std::less_equal()},
      {"islessgreater(x, y)", [](auto x, auto y) { return std::islessgreater(x, y); }},
      {"isordered(x, y)", [](auto x, auto y) { return !std::isunordered(x, y); }},
      {"isunordered(x, y)", [](auto x, auto y) { return std::isunordered(x, y); }},
      {"isnan(x)", [](auto x, auto) { return std::isnan(x); }},
      {"isinf(x)", [](auto x, auto) { return std::isinf(x); }},
      {"isfinite(x)", [](auto x, auto) { return std::isfinite(x); }},
      {"isnormal(x)", [=](auto x, auto) { return std::isfinite(x) && std::fabs(x) >= smallest_normal; }},
      {"signbit(x)", [](auto x, auto) { return std::signbit(x); }},
  };
  std::vector<Expression> expressions;
  for (unsigned width : widthsFor(t)) {
    for (const auto& test : tests) expressions.push_back({test.first, width, width == 1 ? kInt : t.asSigned(), width});
  }
  const Operands operands(t);
  expectBits(operands, expressions, [&](size_t e, size_t item, size_t c) -> uint64_t {
    if (!tests[e % tests.size()].second(operands.at(0, item + c), operands.at(1, item + c))) return 0;
    return expressions[e].width == 1 ? 1 : t.mask();
  });
}

TEST(AnyAndAll, TestTheTopBits) {
  for (const Scalar& t : {kChar, kShort, kInt, kLong}) {
    std::vector<Expression> expressions;
    for (unsigned width : {1, 2, 3, 4, 8, 16}) {
      for (const char* text : {"any(x)", "all(x)"}) expressions.push_back({text, width, kInt, 1});
    }
    Operands operands(t);
    for (size_t i = 0; i < 80; ++i) operands.columns[0][i] = (i < 40) == (i % 40 == 20) ? t.mask() : 1;
    expectBits(operands, expressions, [&](size_t e, size_t item, size_t) {
      size_t negative = 0;
      for (size_t c = 0; c < expressions[e].width; ++c) negative += operands.at(0, item + c) < 0;
      return e % 2 == 0 ? negative > 0 : negative == expressions[e].width;
    });
  }
}

class Selections : public TypeTest {};
PLUMBCL_INSTANTIATE(Selections, kScalars);

TEST_P(Selections, SelectTestsAWholeScalarOrEachTopBit) {
  const Scalar t = GetParam();
  std::vector<Expression> expressions;
  for (unsigned width : widthsFor(t)) {
    expressions.push_back({"bitselect(x, y, z)", width, t, width});
    for (const Scalar& mask : {t.asSigned(), t.asUnsigned()}) {
      expressions.push_back({"select(x, y, as_" + mask.vector(width) + "(z))", width, t, width});
    }
  }
  const Operands operands(t);
  expectBits(operands, expressions, [&](size_t e, size_t item, size_t c) {
    const auto& [xs, ys, zs] = operands.columns;
    const size_t i = item + c;
    if (e % 3 == 0) return (xs[i] & ~zs[i]) | (ys[i] & zs[i]);
    return (expressions[e].width == 1 ? zs[i] : zs[i] >> (t.bits - 1)) != 0 ? ys[i] : xs[i];
  });
}

TEST_P(Selections, ShuffleUsesOnlyTheLowBitsOfItsMask) {
  const Scalar t = GetParam();
  const std::string as_mask = std::string("as_") + t.asUnsigned().name + "#(z)";
  std::vector<Expression> expressions;
  for (unsigned width : fullRun() ? std::vector<unsigned>{2, 4, 8, 16} : std::vector<unsigned>{t.bits == 8 ? 8U : 4U}) {
    expressions.push_back({"shuffle(x, " + as_mask + ")", width, t, width});
    expressions.push_back({"shuffle2(x, y, " + as_mask + ".s01)", width, t, 2});
  }
  const Operands operands(t);
  expectBits(operands, expressions, [&](size_t e, size_t item, size_t c) {
    const size_t width = expressions[e].width;
    const uint64_t index = operands.columns[2][item + c] % (e % 2 == 0 ? width : 2 * width);
    return operands.columns.at(index / width)[item + index % width];
  });
}

}  // namespace
}  // namespace plumbcl::test
