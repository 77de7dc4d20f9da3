#include "tools/judge/suspect.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace plumbcl::judge {
namespace {

// The margins on either side, as parts of the spread.
constexpr long double kSmoothMargin = 0.25;
constexpr long double kRoughMargin = 1.5;
// An integer that moves by more than one has met a branch, after which its distribution has a long tail.
constexpr long double kIntegerMargin = 3;
// A real that has lost all but this many digits has met cancellation or a branch.
constexpr long double kRoughSpread = 0x1p-7;
// More than the trials that always err the same way can supply.
constexpr uint16_t kHitsOfAnEnd = 4;

}  // namespace

void Suspect::widen(NumberType type, Rank seen) {
  was_nan |= type.isNan(seen);
  if (type.isNan(seen)) return;
  if (seen <= low) low_hits = std::exchange(low, seen) == seen ? low_hits + 1 : 1;
  if (seen >= high) high_hits = std::exchange(high, seen) == seen ? high_hits + 1 : 1;
}

bool Suspect::admits(NumberType type, Rank value, Sample sample) const {
  if (type.isNan(value)) return was_nan;
  if (low >= high) return low == high && type.distance(value, low) == 0;
  if (low <= value && value <= high) return true;

  const long double least = type.value(low);
  const long double most = type.value(high);
  const long double spread = most - least;
  if (std::isinf(spread)) return false;
  const bool is_rough = sample == Sample::Rough || spread > kRoughSpread * std::max(std::abs(least), std::abs(most));
  const bool has_tails = sample == Sample::Large && std::min(low_hits, high_hits) < kHitsOfAnEnd;
  const long double part = is_rough ? kRoughMargin : has_tails ? kSmoothMargin : 0;
  const long double margin = type.isReal() ? spread * part : (spread - 1) * kIntegerMargin;
  return least - margin <= type.value(value) && type.value(value) <= most + margin;
}

}  // namespace plumbcl::judge
