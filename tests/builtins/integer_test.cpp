#include <algorithm>
#include <bit>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

using IntegerModel = std::function<Integer(Integer, Integer, Integer)>;

Check wrapping(const std::string& text, const Scalar& result, const IntegerModel& model) {
  return {text, result,
          [=](Number x, Number y, Number z) { return result.wrap(model(Integer(x), Integer(y), Integer(z))); }};
}

// In Number, a result that is in range is exact, and rounding brings no other into range.
Check saturating(const std::string& text, const Scalar& type,
                 const std::function<Number(Integer, Integer, Integer)>& model) {
  return {text, type, [=](Number x, Number y, Number z) {
            return std::clamp(model(Integer(x), Integer(y), Integer(z)), type.lowest(), type.highest());
          }};
}

class IntegerFunctions : public TypeTest {};
PLUMBCL_INSTANTIATE(IntegerFunctions, kIntegers);

TEST_P(IntegerFunctions, Arithmetic) {
  const Scalar t = GetParam();
  using Unsigned = unsigned __int128;
  const auto high = [=](auto x, auto y, auto) { return Integer(Unsigned(x) * Unsigned(y) >> t.bits); };
  std::vector<Check> checks = {
      wrapping("abs(x)", t.asUnsigned(), [](auto x, auto, auto) { return x < 0 ? -x : x; }),
      wrapping("abs_diff(x, y)", t.asUnsigned(), [](auto x, auto y, auto) { return x < y ? y - x : x - y; }),
      wrapping("hadd(x, y)", t, [](auto x, auto y, auto) { return (x + y) >> 1; }),
      wrapping("rhadd(x, y)", t, [](auto x, auto y, auto) { return (x + y + 1) >> 1; }),
      wrapping("min(x, y)", t, [](auto x, auto y, auto) { return std::min(x, y); }),
      wrapping("max(x, (T)3)", t, [](auto x, auto, auto) { return std::max<Integer>(x, 3); }),
      wrapping("clamp(x, y, z)", t, [](auto x, auto y, auto z) { return std::min(std::max(x, y), z); }),
      wrapping("clamp(x, (T)2, (T)99)", t, [](auto x, auto, auto) { return std::clamp<Integer>(x, 2, 99); }),
      wrapping("mul_hi(x, y)", t, high),
      wrapping("mad_hi(x, y, z)", t, [=](auto x, auto y, auto z) { return high(x, y, z) + z; }),
      saturating("add_sat(x, y)", t, [](auto x, auto y, auto) { return Number(x + y); }),
      saturating("sub_sat(x, y)", t, [](auto x, auto y, auto) { return Number(x - y); }),
      saturating("mad_sat(x, y, z)", t,
                 [=](auto x, auto y, auto z) { return t.is_signed ? Number(x * y + z) : Number(Unsigned(x) * y + z); }),
  };
  if (t.bits == 32) {
    checks.push_back(wrapping("mul24(x, y)", t, [](auto x, auto y, auto) { return x * y; }));
    checks.push_back(wrapping("mad24(x, y, z)", t, [](auto x, auto y, auto z) { return x * y + z; }));
  }
  expectElementwise(t, checks);
}

TEST_P(IntegerFunctions, Bits) {
  const Scalar t = GetParam();
  const auto bits = [=](Integer x) { return static_cast<uint64_t>(x) & t.mask(); };
  std::vector<Check> checks = {
      wrapping("clz(x)", t, [=](auto x, auto, auto) { return t.bits - std::bit_width(bits(x)); }),
      wrapping("ctz(x)", t, [=](auto x, auto, auto) { return std::min<unsigned>(std::countr_zero(bits(x)), t.bits); }),
      wrapping("popcount(x)", t, [=](auto x, auto, auto) { return std::popcount(bits(x)); }),
      wrapping("rotate(x, y)", t,
               [=](auto x, auto y, auto) {
                 const Integer shifted = Integer(bits(x)) << bits(y) % t.bits;
                 return shifted | shifted >> t.bits;
               }),
  };
  for (const Scalar& wide : kIntegers) {
    if (wide.bits != 2 * t.bits || wide.is_signed != t.is_signed) continue;
    checks.push_back(wrapping(std::string("upsample(x, as_") + t.asUnsigned().name + "#(y))", wide,
                              [=](auto x, auto y, auto) { return x << t.bits | bits(y); }));
  }
  expectElementwise(t, checks);
}

}  // namespace
}  // namespace plumbcl::test
