#include <algorithm>
#include <cmath>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

using Vector = std::vector<Number>;

struct VectorCheck {
  Expression expression;
  std::function<Vector(const Vector& p, const Vector& q)> model;
  Number ulps;
};

Number dot(const Vector& p, const Vector& q) {
  Number sum = p[0] * q[0];
  for (size_t i = 1; i < p.size(); ++i) sum += p[i] * q[i];
  return sum;
}

Vector length(const Vector& p, const Vector& /*unused*/) { return {std::sqrt(dot(p, p))}; }

Vector distance(Vector p, const Vector& q) {
  for (size_t i = 0; i < p.size(); ++i) p[i] -= q[i];
  return length(p, p);
}

Vector normalize(Vector p, const Vector& /*unused*/) {
  if (std::isinf(dot(p, p))) {
    for (Number& component : p) component = std::copysign(Number(std::isinf(component)), component);
  }
  const Number magnitude = length(p, p)[0];
  for (Number& component : p) component /= magnitude == 0 ? 1 : magnitude;
  return p;
}

Vector cross(const Vector& p, const Vector& q) {
  Vector result(p.size());
  for (size_t i = 0; i < 3; ++i) result[i] = p[(i + 1) % 3] * q[(i + 2) % 3] - p[(i + 2) % 3] * q[(i + 1) % 3];
  return result;
}

void expectModel(const Operands& operands, const VectorCheck& check, const Column& results) {
  const Expression& expression = check.expression;
  for (size_t item = 0; item < operands.workItems(); ++item) {
    Vector p, q;
    for (size_t c = 0; c < expression.width; ++c) {
      p.push_back(operands.at(0, item + c));
      q.push_back(operands.at(1, item + c));
    }
    const Vector exact = check.model(p, q);
    for (size_t c = 0; c < exact.size(); ++c) {
      const uint64_t actual = results[item * exact.size() + c];
      ASSERT_TRUE(isClose(operands.type, actual, exact[c], check.ulps))
          << expression.text << " of " << testing::PrintToString(p) << " and " << testing::PrintToString(q) << " gave "
          << operands.type.decode(actual) << ", not " << exact[c];
    }
  }
}

void expectModels(const Operands& operands, const std::vector<VectorCheck>& checks) {
  std::vector<Expression> expressions;
  expressions.reserve(checks.size());
  for (const VectorCheck& check : checks) expressions.push_back(check.expression);
  const std::vector<Column> results = evaluate(operands, expressions);
  for (size_t i = 0; i < checks.size(); ++i) expectModel(operands, checks[i], results[i]);
}

class GeometricFunctions : public TypeTest {};
PLUMBCL_INSTANTIATE(GeometricFunctions, kFloats);

TEST_P(GeometricFunctions, NormsNeitherOverflowNorUnderflow) {
  const Scalar t = GetParam();
  Operands operands(t);
  // Runs of one edge value, and then of similar magnitudes in every part of the range.
  const Column edges = t.edges();
  Column& x = operands.columns[0];
  for (size_t i = 0; i < 4 * edges.size(); ++i) x[400 + i] = edges[i / 4];
  for (size_t i = 0; i < 512; ++i) x[512 + i] = t.mask() / 1024 * i;

  std::vector<VectorCheck> checks;
  for (unsigned n = 1; n <= 4; ++n) {
    checks.push_back({{"length(x)", n, t, 1}, length, 2.75L + 0.5L * n});
    checks.push_back({{"distance(x, y)", n, t, 1}, distance, 2.5L + 2 * n});
    checks.push_back({{"normalize(x)", n, t, n}, normalize, 2.0L + n});
  }
  expectModels(operands, checks);
}

TEST_P(GeometricFunctions, AreTheSameWithoutFma) {
  Operands operands(GetParam());
  operands.tuning = kSse4;
  expectModels(operands, {{{"length(x)", 3, GetParam(), 1}, length, 4}});
}

TEST_P(GeometricFunctions, ProductsOfSmallIntegersAreExact) {
  const Scalar t = GetParam();
  Operands operands(t);
  for (size_t i = 0; i < operands.columns[0].size(); ++i) {
    operands.columns[0][i] = t.encode(i < 8 ? 0 : Number(i * i % 31) - 15);
    operands.columns[1][i] = t.encode(Number(i * 7 % 23) - 11);
  }
  std::vector<VectorCheck> checks;
  for (unsigned n = 1; n <= 4; ++n) {
    checks.push_back({{"dot(x, y)", n, t, 1}, [](const auto& p, const auto& q) { return Vector{dot(p, q)}; }, 0});
    if (n >= 3) checks.push_back({{"cross(x, y)", n, t, n}, cross, 0});
    if (t.bits != 32) continue;
    checks.push_back({{"fast_length(x)", n, t, 1}, length, 1});
    checks.push_back({{"fast_distance(x, y)", n, t, 1}, distance, 1});
    checks.push_back({{"fast_normalize(x)", n, t, n}, normalize, 3});
  }
  expectModels(operands, checks);
}

}  // namespace
}  // namespace plumbcl::test
