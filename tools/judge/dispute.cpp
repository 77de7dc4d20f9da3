#include "tools/judge/dispute.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace plumbcl::judge {
namespace {

// Enough trials to meet each end of a lone function's range several times.
constexpr uint32_t kLargeSample = 32;

}  // namespace

Dispute::Dispute(const Column& column, const Snapshot& ours, const Snapshot& vendor, const Allowances& allowances)
    : column_(column), ours_(ours), vendor_(vendor), allowances_(allowances) {
  for (uint64_t index = 0; index < column.size(); ++index) {
    const Rank theirs = column.read(vendor, index);
    const Rank own = column.read(ours, index);
    if (theirs == own) continue;
    differs_ = true;
    if (canonical(type(), theirs) == canonical(type(), own))
      (type().isNan(own) ? differs_in_nans_ : differs_in_zeros_) = true;
    if (!allows(theirs, own)) open_.emplace_back(type(), index, theirs, own);
  }
}

bool Dispute::allows(Rank vendor, Rank ours) const {
  if (canonical(type(), vendor) == canonical(type(), ours)) return true;
  const auto& [ulps, relative, absolute] = allowances_.tolerance;
  if (!type().isReal() || !(allowances_.finite_only || allowances_.tolerance.isGiven())) return false;
  const long double expected = type().value(ours);
  if (!std::isfinite(expected)) return allowances_.finite_only;
  if (type().isNan(vendor)) return false;
  return (ulps && type().distance(vendor, ours) <= *ulps) ||
         std::abs(type().value(vendor) - expected) <= absolute.value_or(0) + relative.value_or(0) * std::abs(expected);
}

template <typename Memories>
std::vector<Rank> Dispute::sortedValues(const Memories& memories) const {
  std::vector<Rank> values(column_.size());
  for (uint64_t index = 0; index < values.size(); ++index)
    values[index] = canonical(type(), column_.read(memories, index));
  std::ranges::sort(values);
  return values;
}

bool Dispute::hasSameValues() const { return sortedValues(ours_) == sortedValues(vendor_); }

void Dispute::widen(Results results) {
  const std::vector<Rank> sorted = is_sorted_ ? sortedValues(results) : std::vector<Rank>();
  for (Suspect& suspect : open_) {
    suspect.widen(type(), is_sorted_ ? sorted[suspect.index] : column_.read(results, suspect.index));
  }
}

void Dispute::closeAdmitted(Sample sample) {
  if (order_.moves() && !is_sorted_) sample = Sample::Rough;
  std::erase_if(open_, [&](const Suspect& suspect) { return suspect.admits(type(), suspect.vendor, sample); });
}

void Dispute::hearOrder(Results results) {
  if (open_.empty() || is_sorted_) return;
  const bool moved_before = order_.moves();
  order_.observe(results);
  widen(results);
  // In a permutation any value may turn up anywhere, so that places prove nothing.
  if (!order_.onlyPermutes()) return closeAdmitted(Sample::Small);
  if (!moved_before && hasSameValues()) open_.clear();
}

void Dispute::concludeOrder() {
  if (open_.empty() || is_sorted_) return;
  std::erase_if(open_, [&](const Suspect& suspect) { return order_.resembles(suspect); });
  if (!order_.onlyPermutes()) return;
  is_sorted_ = true;
  open_.clear();
  const std::vector<Rank> ours = sortedValues(ours_);
  const std::vector<Rank> vendor = sortedValues(vendor_);
  for (uint64_t place = 0; place < ours.size(); ++place) {
    if (!allows(vendor[place], ours[place])) open_.emplace_back(type(), place, vendor[place], ours[place]);
  }
}

void Dispute::hearRounding(Results results) {
  if (!awaitsRounding()) return;
  widen(results);
  closeAdmitted(++roundings_ < kLargeSample ? Sample::Small : Sample::Large);
}

void Dispute::concludeRounding() {
  if (roundings_ != 0) closeAdmitted(Sample::Large);
}

bool Dispute::isUnrepeatable(Results results) const {
  return !order_.moves() && std::ranges::all_of(open_, [&](const Suspect& suspect) {
    return canonical(type(), column_.read(results, suspect.index)) != canonical(type(), suspect.ours);
  });
}

// One wrong value shifts all those between it and the right one. Merging the two lists leaves just the values that
// the other lacks, which are then paired in order.
std::vector<Suspect> Dispute::strangers() const {
  std::vector<Suspect> found;
  std::vector<Rank> missing;
  auto own = open_.begin();
  for (const Suspect& theirs : open_) {
    const auto matches = [&] {
      return own->admits(type(), theirs.vendor, Sample::Large) || allows(theirs.vendor, own->ours);
    };
    while (own != open_.end() && !matches() && own->ours < theirs.vendor) missing.push_back(own++->ours);
    if (own != open_.end() && matches()) {
      ++own;
    } else {
      found.push_back(theirs);
    }
  }
  for (; own != open_.end(); ++own) missing.push_back(own->ours);
  for (size_t i = 0; i < found.size(); ++i) found[i].ours = missing[i];
  return found.empty() ? open_ : found;
}

std::vector<Suspect> Dispute::unexplained() const {
  if (!is_sorted_) return open_;
  std::multimap<Rank, Suspect> sought;
  for (const Suspect& suspect : strangers()) sought.emplace(suspect.vendor, suspect);
  std::vector<Suspect> placed;
  for (uint64_t index = 0; index < column_.size() && !sought.empty(); ++index) {
    const auto found = sought.find(canonical(type(), column_.read(vendor_, index)));
    if (found == sought.end()) continue;
    placed.push_back(found->second);
    placed.back().index = index;
    sought.erase(found);
  }
  return placed;
}

}  // namespace plumbcl::judge
