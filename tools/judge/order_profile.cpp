#include "tools/judge/order_profile.h"

#include <algorithm>
#include <cmath>

namespace plumbcl::judge {
namespace {

// Sums that are rounded in another order agree in more bits than this, on average.
constexpr int kAgreeingBits = 6;
// How far a sum may be from ours: in ULPs, and as a multiple of how far the others usually are.
constexpr uint64_t kFewUlps = 4;
constexpr double kUsualMoves = 16;

}  // namespace

Rank canonical(NumberType type, Rank rank) {
  if (type.isNan(rank)) return static_cast<Rank>(type.signBit() - 1);
  return type.isReal() && rank == -1 ? 0 : rank;
}

void OrderProfile::observe(Results results) {
  ++trials_;
  const NumberType type = column_.type();
  std::vector<Rank> gone;
  std::vector<Rank> come;
  for (uint64_t index = 0; index < column_.size(); ++index) {
    const Rank ours = canonical(type, column_.read(ours_, index));
    const Rank seen = canonical(type, column_.read(results, index));
    if (seen == ours) continue;
    noteMove(index, ours, seen);
    if (!keeps_values_) continue;
    gone.push_back(ours);
    come.push_back(seen);
  }
  std::ranges::sort(gone);
  std::ranges::sort(come);
  keeps_values_ &= gone == come;
}

void OrderProfile::noteMove(uint64_t index, Rank ours, Rank seen) {
  has_moved_.resize(column_.size());
  if (!has_moved_[index]) last_surprise_ = trials_;
  has_moved_[index] = true;
  low_ = std::min({low_, ours, seen});
  high_ = std::max({high_, ours, seen});

  const NumberType type = column_.type();
  if (!type.isReal()) return;
  const auto before = static_cast<double>(type.value(ours));
  const auto after = static_cast<double>(type.value(seen));
  if (!std::isfinite(after - before)) return;
  distance_exponents_ += std::ilogb(after - before);
  value_exponents_ += std::ilogb(std::max(std::abs(before), std::abs(after)));
  ++real_moves_;
}

bool OrderProfile::isArbitrary() const {
  return moves() && !keeps_values_ && value_exponents_ - distance_exponents_ <= kAgreeingBits * real_moves_;
}

bool OrderProfile::resembles(const Suspect& suspect) const {
  if (!moves() || keeps_values_) return false;
  const bool may_move = has_moved_[suspect.index] || 2 * last_surprise_ > trials_;
  if (isArbitrary()) return may_move && low_ <= suspect.vendor && suspect.vendor <= high_;

  const NumberType type = column_.type();
  const double usual = std::exp2(static_cast<double>(distance_exponents_) / static_cast<double>(real_moves_));
  return may_move && (type.distance(suspect.vendor, suspect.ours) <= kFewUlps ||
                      std::abs(type.value(suspect.vendor) - type.value(suspect.ours)) <= kUsualMoves * usual);
}

}  // namespace plumbcl::judge
