#include "tests/math/arguments.h"

#include <array>
#include <climits>
#include <numbers>
#include <random>

namespace plumbcl::test {
namespace {

constexpr std::array kSpecialIntegers{0, 1, 2, 3, 7, 8, 9, 127, 300, 2100, (1 << 24) + 1, INT_MAX, INT_MIN, -1, -2, -3};

std::vector<double> withBothSigns(const Format& format, const std::vector<double>& magnitudes) {
  std::vector<double> values{NAN};
  for (const double magnitude : magnitudes)
    values.insert(values.end(), {format.round(magnitude), -format.round(magnitude)});
  return values;
}

std::vector<double> specialMagnitudes(const Format& format) {
  const double epsilon = format.epsilon();
  std::vector<double> values{0, 0.25, 0.5, 1, 1.5, 2, 3, 8, 9, INFINITY};
  values.insert(values.end(), {format.least(), format.leastNormal() - format.least(), format.leastNormal()});
  values.insert(values.end(), {1 - epsilon / 2, 1 + epsilon, 1 / epsilon - 0.5, 2 / epsilon - 1, 2 / epsilon});
  values.insert(values.end(), {std::sqrt(format.leastNormal()), std::sqrt(format.largest()), format.largest()});
  return values;
}

// Where a formula changes, or a result starts to overflow or underflow.
std::vector<double> thresholds(const Format& format) {
  // The double that comes closest to a multiple of pi / 2.
  const double hardest_angle = std::ldexp(6381956970095103.0, 797);
  std::vector<double> edges{0.5, 2, 4, 6, 12, 20, 100, 171.5, 0x1p20, 0x1p40, hardest_angle, 4 / format.epsilon()};
  edges.insert(edges.end(), {std::numbers::sqrt2, std::numbers::sqrt2 / 2, format.epsilon() / 4});
  for (const double limit : {format.largest(), format.leastNormal(), format.least()}) {
    const double log = std::abs(std::log(limit));
    edges.insert(edges.end(), {log, log + std::numbers::ln2, log / std::numbers::ln2, log / std::numbers::ln10});
  }
  std::vector<double> values = specialMagnitudes(format);
  for (const double edge : edges) {
    for (const double step : {-1.0, -0.5, 0.0, 1.0}) values.push_back(edge * (1 + step * format.epsilon()));
  }
  return values;
}

class Sampler {
 public:
  Sampler(const Format& format, const Domain& domain) : format_(format), domain_(domain) {}

  Arguments next() {
    Arguments arguments{number(), number(), number(), std::rint(sign() * std::exp2(between(0, 12)))};
    if (!domain_.closed && oneIn(2)) stress(arguments);
    const bool is_int = std::abs(arguments.n) <= INT_MAX;
    return {format_.round(arguments.x), format_.round(arguments.y), format_.round(arguments.z),
            is_int ? std::rint(arguments.n) : 0};
  }

 private:
  double between(double low, double high) { return low + (high - low) * std::ldexp(double(random_() >> 11), -53); }
  bool oneIn(unsigned odds) { return random_() % odds == 0; }
  double sign() { return oneIn(2) ? 1 : -1; }
  double anyExponent() { return between(format_.minExponent() - format_.digits, format_.max_exponent + 1); }
  double nearOne() { return 1 + between(-0.3, 0.42) * (oneIn(2) ? 1 : std::exp2(-between(0, format_.digits))); }
  // With few digits, which makes exact results and ties likely.
  double shortNumber() { return std::rint(std::exp2(between(0, format_.digits * 0.6))); }

  double number() {
    if (domain_.closed || oneIn(2)) return between(domain_.low, domain_.high);
    if (oneIn(4)) return sign() * nearOne();
    if (oneIn(4)) return sign() * shortNumber() / 4;
    const double exponent = oneIn(2) ? anyExponent() : between(-format_.digits, format_.digits);
    return sign() * std::ldexp(between(1, 2), int(std::floor(exponent)));
  }

  void stress(Arguments& a) {
    switch (domain_.stress) {
      case Stress::None: return;
      case Stress::RightAngles:
        a.x = sign() * std::rint(std::exp2(between(0, format_.digits))) * std::numbers::pi / 2;
        return;
      case Stress::Exponents:
        a.x = anyExponent() * (oneIn(3) ? 1 : oneIn(2) ? std::numbers::ln2 : std::log10(2));
        return;
      case Stress::Powers:
        a.x = format_.round(nearOne());
        a.y = a.n = anyExponent() / std::log2(a.x);
        return;
      case Stress::Quotients: a.x = format_.round(a.y) * shortNumber() / 2; return;
      case Stress::Sums:
        if (oneIn(2)) a.x = shortNumber(), a.y = std::ldexp(shortNumber(), int(anyExponent()));
        a.z = -format_.round(a.x) * format_.round(a.y);
        if (oneIn(2)) a.z = sign() * std::ldexp(a.z, int(between(-3, 1.2) * format_.digits));
        return;
    }
  }

  Format format_;
  Domain domain_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
};

std::vector<Arguments> specialArguments(const Format& format, bool binary) {
  std::vector<Arguments> all;
  if (!binary) {
    for (const double x : withBothSigns(format, thresholds(format))) all.push_back({.x = x});
    return all;
  }
  const std::vector<double> values = withBothSigns(format, specialMagnitudes(format));
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = 0; j < values.size(); ++j) {
      const double n = kSpecialIntegers[j % kSpecialIntegers.size()];
      all.push_back({values[i], values[j], values[(i + 2 * j) % values.size()], n});
    }
  }
  return all;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Arguments& a) {
  return out << std::hexfloat << "x = " << a.x << ", y = " << a.y << ", z = " << a.z << ", n = " << int(a.n);
}

std::vector<Arguments> sampleArguments(const Format& format, const Domain& domain, bool binary, size_t count) {
  std::vector<Arguments> all;
  if (!domain.closed) all = specialArguments(format, binary);
  for (Sampler sampler(format, domain); all.size() < count;) all.push_back(sampler.next());
  return all;
}

}  // namespace plumbcl::test
