#include "runtime/checker/kernel/synchronisation.h"

#include <algorithm>
#include <ranges>

namespace plumbcl::runtime {
namespace {

// Past these, whoever has acquired anything counts as having seen everything.
constexpr uint64_t kMostLogged = uint64_t{4} << 20;
constexpr ptrdiff_t kMostSearched = 256;

}  // namespace

void Knowledge::add(uint64_t location, Seen seen) {
  Seen& known = seen_[location];
  if (seen.near > known.near && (unrelayed_.empty() || unrelayed_.back() != location)) unrelayed_.push_back(location);
  for (Seen* each : {&known, &latest_}) *each = {std::max(each->near, seen.near), std::max(each->far, seen.far)};
}

void Knowledge::take(Knowledge& other, bool reaches_other_groups) {
  if (other.empty()) return;
  for (const auto& [location, seen] : other.seen_) add(location, {seen.near, reaches_other_groups ? seen.far : 0});
  other = {};
}

void Synchronisation::release(uint64_t location, std::span<const Publication> publications,
                              std::span<Knowledge* const> known) {
  const std::lock_guard lock(mutex_);
  const uint64_t number = releases_.load() + 1;
  bool has_news = false;
  for (const Publication& publication : publications) {
    if (logged_ >= kMostLogged) {
      has_news = true;
      break;
    }
    std::vector<Release>& log = logs_[keyOf(publication)];
    const bool repeats = !log.empty() && log.back().location == location && log.back().before >= publication.before &&
                         log.back().reaches_other_groups >= publication.reaches_other_groups;
    if (repeats) continue;
    log.push_back({publication.before, location, number, publication.reaches_other_groups});
    ++logged_;
    has_news = true;
  }
  for (Knowledge* each : known) {
    has_news |= !each->empty();
    const bool keeps_own = std::ranges::find(each->unrelayed_, location) != each->unrelayed_.end();
    for (const uint64_t source : each->unrelayed_) {
      uint64_t& relayed = locations_[source].relayed;
      if (source != location) relayed = std::max(relayed, each->seen_[source].near);
    }
    each->unrelayed_.assign(keeps_own ? 1 : 0, location);
  }
  if (!has_news) return;
  locations_[location].latest = number;
  releases_.store(number);
}

void Synchronisation::acquire(uint64_t location, bool reaches_other_groups, Knowledge& known) {
  const std::lock_guard lock(mutex_);
  const auto found = locations_.find(location);
  if (found != locations_.end())
    known.add(location, {found->second.latest, reaches_other_groups ? found->second.latest : 0});
}

bool Synchronisation::isOrdered(Publication access, bool in_own_group, const Knowledge& known) const {
  if (known.empty()) return false;
  const std::lock_guard lock(mutex_);
  if (logged_ >= kMostLogged || isPublished(access, in_own_group, known)) return true;
  access.lane = Publication::kWholeGroup;
  return isPublished(access, in_own_group, known);
}

bool Synchronisation::isPublished(const Publication& access, bool in_own_group, const Knowledge& known) const {
  const auto found = logs_.find(keyOf(access));
  if (found == logs_.end()) return false;
  const auto numberIn = [&](const Knowledge::Seen& seen) { return in_own_group ? seen.near : seen.far; };
  // From the latest: a log's times ascend, except that a fence's can be older than the release before it.
  ptrdiff_t searched = 0;
  for (const auto& release : std::views::reverse(found->second)) {
    if (++searched > kMostSearched) return true;
    if (release.before <= access.before || !(in_own_group || release.reaches_other_groups)) continue;
    const auto seen = known.seen_.find(release.location);
    if (seen != known.seen_.end() && numberIn(seen->second) >= release.number) return true;
    const bool is_relayed = locations_.at(release.location).relayed >= release.number;
    if (is_relayed && numberIn(known.latest_) > release.number) return true;
  }
  return false;
}

}  // namespace plumbcl::runtime
