#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

class CommonFunctions : public TypeTest {};
PLUMBCL_INSTANTIATE(CommonFunctions, kFloats);

TEST_P(CommonFunctions, OnAnyValue) {
  const Scalar t = GetParam();
  constexpr Number kPi = std::numbers::pi_v<Number>;
  const Model clamp = [](Number x, Number y, Number z) -> std::optional<Number> {
    const Number result = std::fmin(std::fmax(x, y), z);
    if (y > z || result == 0) return std::nullopt;  // fmin and fmax may return either zero.
    return result;
  };
  expectElementwise(t, {
                           {"min(x, y)", t, [](auto x, auto y, auto) { return y < x ? y : x; }},
                           {"max(x, y)", t, [](auto x, auto y, auto) { return x < y ? y : x; }},
                           {"max(x, (T)2)", t, [](auto x, auto, auto) { return x < 2 ? 2 : x; }},
                           {"clamp(x, y, z)", t, clamp},
                           {"clamp(x, (T)-1, (T)2)", t, [=](auto x, auto, auto) { return clamp(x, -1, 2); }},
                           {"step(x, y)", t, [](auto x, auto y, auto) { return y < x ? 0 : 1; }},
                           {"step((T)1, y)", t, [](auto, auto y, auto) { return y < 1 ? 0 : 1; }},
                           {"sign(x)", t,
                            [](auto x, auto, auto) {
                              return std::isnan(x) ? 0 : x == 0 ? x : std::copysign(Number(1), x);
                            }},
                           {"degrees(x)", t, [=](auto x, auto, auto) { return x * 180 / kPi; }, 2},
                           {"radians(x)", t, [=](auto x, auto, auto) { return x * kPi / 180; }, 2},
                       });
}

TEST_P(CommonFunctions, Interpolate) {
  const Scalar t = GetParam();
  Operands operands(t);
  for (size_t i = 0; i < operands.columns[0].size(); ++i) {
    operands.columns[0][i] = t.encode(0.25L + i % 7 / 32.0L);
    operands.columns[1][i] = t.encode(0.5L + i % 11 / 32.0L);
    operands.columns[2][i] = t.encode(i % 101 / 100.0L);
  }
  const auto smoothstep = [](Number x, Number y, Number z) {
    const Number part = std::clamp<Number>((z - x) / (y - x), 0, 1);
    return part * part * (3 - 2 * part);
  };
  expectElementwise(
      operands,
      {
          {"mix(x, y, z)", t, [](auto x, auto y, auto z) { return x + (y - x) * z; }, 1},
          {"mix(x, y, (T)0.25f)", t, [](auto x, auto y, auto) { return x + (y - x) / 4; }},
          {"smoothstep(x, y, z)", t, smoothstep, 6},
          {"smoothstep((T)0.25f, (T)0.75f, z)", t, [=](auto, auto, auto z) { return smoothstep(0.25, 0.75, z); }, 6},
      },
      widthsFor(t));
}

}  // namespace
}  // namespace plumbcl::test
