// The three floating-point types. The tests hold the values of all of them as doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <string_view>

namespace plumbcl::test {

struct Format {
  std::string_view name;
  int digits;
  int max_exponent;

  int minExponent() const { return 1 - max_exponent; }
  // The exponent of the last place of a number whose first digit has the given exponent.
  int lastPlace(int exponent) const { return std::max(exponent, minExponent()) - digits + 1; }
  double epsilon() const { return std::ldexp(1.0, 1 - digits); }
  double least() const { return std::ldexp(1.0, lastPlace(minExponent())); }
  double leastNormal() const { return std::ldexp(1.0, minExponent()); }
  double largest() const { return std::ldexp(2 - epsilon(), max_exponent); }

  double round(double x) const {
    if (x == 0 || !std::isfinite(x)) return x;
    const int place = lastPlace(std::ilogb(x));
    const double rounded = std::ldexp(std::rint(std::ldexp(x, -place)), place);
    return std::abs(rounded) > largest() ? x * INFINITY : rounded;
  }

  bool operator==(const Format&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Format& format) { return out << format.name; }
};

inline constexpr Format kHalf{"half", 11, 15};
inline constexpr Format kFloat{"float", 24, 127};
inline constexpr Format kDouble{"double", 53, 1023};

// Whether two results have the same bits, NaN payloads aside.
inline bool identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace plumbcl::test
