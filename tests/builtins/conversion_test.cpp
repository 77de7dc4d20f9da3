#include <algorithm>
#include <cmath>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

Check conversion(const Scalar& from, const Scalar& to, bool saturate, const NamedRounding& rounding) {
  const std::string text = std::string("convert_") + to.name + "#" + (saturate ? "_sat" : "") + rounding.suffix + "(x)";
  return {text, to, [=](Number x, Number, Number) -> Number {
            if (to.isFloat()) return to.decode(to.encode(x, rounding.mode));
            if (!from.isFloat() && !saturate) return to.wrap(Integer(x));
            return std::isnan(x) ? 0 : std::clamp(roundToIntegral(x, rounding.mode), to.lowest(), to.highest());
          }};
}

// The values around each type's limits, where saturation and overflow begin.
Operands withLimits(const Scalar& from) {
  Operands operands(from);
  size_t next = from.edges().size();
  for (Number limit :
       {0x1p7L, 0x1p8L, 0x1p15L, 65504.0L, 65520.0L, 0x1p16L, 0x1p31L, 0x1p32L, 0x1p63L, 0x1p64L, 0x1.ffffffp127L}) {
    if (limit > from.highest()) break;
    for (int offset = -2; offset <= 2; ++offset) {
      for (Number sign : {-1, 1}) operands.columns[0][next++] = (from.encode(sign * limit) + offset) & from.mask();
    }
  }
  return operands;
}

class Conversions : public TypeTest {};
PLUMBCL_INSTANTIATE(Conversions, kScalars);

TEST_P(Conversions, WithDefaultRounding) {
  const Scalar from = GetParam();
  std::vector<Check> checks;
  for (const Scalar& to : kIntegers) {
    for (bool saturate : {false, true}) checks.push_back(conversion(from, to, saturate, {"", Rounding::TowardZero}));
  }
  for (const Scalar& to : kFloats) checks.push_back(conversion(from, to, false, {"", Rounding::NearestEven}));
  expectElementwise(withLimits(from), checks, widthsFor(from));
}

// The vector forms of these are made from the scalar ones.
TEST_P(Conversions, WithEachRounding) {
  const Scalar from = GetParam();
  std::vector<Check> checks;
  for (const NamedRounding& rounding : kRoundings) {
    const bool saturate = rounding.mode == Rounding::NearestEven || rounding.mode == Rounding::Downward;
    for (const Scalar& to : kIntegers) {
      checks.push_back(conversion(from, to, saturate, rounding));
      if (fullRun()) checks.push_back(conversion(from, to, !saturate, rounding));
    }
    for (const Scalar& to : kFloats) checks.push_back(conversion(from, to, false, rounding));
  }
  expectElementwise(withLimits(from), checks, fullRun() ? std::vector<unsigned>{1, 3} : std::vector<unsigned>{1});
}

TEST(HalfConversions, AreTheSameWithoutInstructionsForThem) {
  for (const Scalar& from : {kLong, kHalf, kFloat, kDouble}) {
    std::vector<Check> checks = {conversion(from, kDouble, false, kRoundings[0])};
    for (const NamedRounding& rounding : kRoundings) checks.push_back(conversion(from, kHalf, false, rounding));
    Operands operands = withLimits(from);
    operands.tuning = kSse4;
    expectElementwise(operands, checks, {1});
  }
}

}  // namespace
}  // namespace plumbcl::test
