#include "tools/judge/suspect.h"

#include <algorithm>
#include <cmath>

namespace plumbcl::judge {
namespace {

// The margins on either side, as parts of the spread.
constexpr long double kSmoothMargin = 0.25;
constexpr long double kRoughMargin = 1.5;
// An integer that moves by more than one has met a branch, after which its distribution has a long tail.
constexpr long double kIntegerMargin = 3;
// A real that has lost all but this many digits has met cancellation or a branch.
constexpr long double kRoughSpread = 0x1p-7;

}  // namespace

void Suspect::widen(NumberType type, Rank seen) {
  if (type.isNan(seen)) {
    was_nan = true;
  } else {
    low = std::min(low, seen);
    high = std::max(high, seen);
  }
}

bool Suspect::admits(NumberType type, Rank value, bool is_rough) const {
  if (type.isNan(value)) return was_nan;
  if (low >= high) return low == high && type.distance(value, low) == 0;
  if (low <= value && value <= high) return true;

  const long double least = type.value(low);
  const long double most = type.value(high);
  const long double spread = most - least;
  is_rough |= spread > kRoughSpread * std::max(std::abs(least), std::abs(most));
  const long double margin =
      type.isReal() ? spread * (is_rough ? kRoughMargin : kSmoothMargin) : (spread - 1) * kIntegerMargin;
  return least - margin <= type.value(value) && type.value(value) <= most + margin;
}

}  // namespace plumbcl::judge
