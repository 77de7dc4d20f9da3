#include "runtime/srgb.h"

#include <algorithm>
#include <iterator>

namespace plumbcl::runtime {
namespace {

// x^2.4 is x^2 times the fifth root of x^2, which Newton's method finds from above for x in (0, 1].
constexpr double power2point4(double x) {
  double root = 1;
  for (int step = 0; step < 12; ++step) root = (4 * root + x * x / (root * root * root * root)) / 5;
  return x * x * root;
}

constexpr float toLinear(double code) {
  const double c = code / 255;
  return c <= 0.04045 ? c / 12.92 : power2point4((c + 0.055) / 1.055);
}

// Made by the compiler, so that they depend on neither the host's libm nor its rounding mode.
constexpr PlumbSrgbTables kTables = [] {
  PlumbSrgbTables tables{};
  for (int code = 1; code < 256; ++code) {
    tables.to_linear[code] = toLinear(code);
    tables.threshold[code] = toLinear(code - 0.5);
  }
  return tables;
}();

}  // namespace

const PlumbSrgbTables& srgbTables() { return kTables; }

uint8_t encodeSrgb(float linear) {
  return std::count_if(kTables.threshold + 1, std::end(kTables.threshold), [&](float each) { return linear >= each; });
}

}  // namespace plumbcl::runtime
