#include "runtime/checker/byte_set.h"

#include <algorithm>
#include <iterator>

namespace plumbcl::runtime {

void ByteSet::add(Range range) {
  if (range.begin == range.end) return;
  const bool is_last = ranges_.empty() || range.begin > ranges_.back().end;
  const auto first = is_last ? ranges_.end() : std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
  const auto after = std::ranges::upper_bound(first, ranges_.end(), range.end, {}, &Range::begin);
  if (first != after) range = {std::min(range.begin, first->begin), std::max(range.end, std::prev(after)->end)};
  ranges_.insert(ranges_.erase(first, after), range);
}

void ByteSet::add(const void* start, size_t size) {
  const auto begin = reinterpret_cast<uintptr_t>(start);
  add(Range{begin, begin + std::min(size, UINTPTR_MAX - begin)});
}

void ByteSet::add(const ByteSet& other) {
  if (other.empty()) return;
  std::vector<Range> merged;
  std::ranges::merge(ranges_, other.ranges_, std::back_inserter(merged), {}, &Range::begin, &Range::begin);
  ranges_.clear();
  for (const Range range : merged) add(range);
}

size_t ByteSet::size() const {
  size_t total = 0;
  for (const Range range : ranges_) total += range.size();
  return total;
}

bool ByteSet::contains(uintptr_t address) const {
  const auto found = std::ranges::upper_bound(ranges_, address, {}, &Range::end);
  return found != ranges_.end() && found->begin <= address;
}

ByteSet ByteSet::operator&(const ByteSet& other) const {
  ByteSet common;
  for (auto a = ranges_.begin(), b = other.ranges_.begin(); a != ranges_.end() && b != other.ranges_.end();) {
    const Range both{std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (both.begin < both.end) common.ranges_.push_back(both);
    ++(a->end < b->end ? a : b);
  }
  return common;
}

ByteSet ByteSet::operator-(const ByteSet& other) const {
  ByteSet gaps;
  uintptr_t start = 0;
  for (const Range range : other.ranges_) {
    gaps.add(Range{start, range.begin});
    start = range.end;
  }
  gaps.add(Range{start, UINTPTR_MAX});
  return *this & gaps;
}

}  // namespace plumbcl::runtime
