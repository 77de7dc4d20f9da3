#include "scheduler/job.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "scheduler/thread.h"

namespace plumbcl::scheduler {
namespace {

using namespace std::chrono_literals;
using Wide = unsigned __int128;

// Waking a thread costs about half of this.
constexpr uint64_t kBriefNanoseconds = 10'000;
// Enough to hide the cost of claiming a chunk.
constexpr uint64_t kChunkNanoseconds = 1'500;
constexpr auto kSpinForHelpers = 200us;

uint64_t divideUp(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

// Saturated, and 0 when unknown.
uint64_t expectedNanoseconds(const Split& split) {
  const uint64_t pace = split.pace ? split.pace->picoseconds_per_item.load(std::memory_order_relaxed) : 0;
  uint64_t picoseconds = 0;
  if (__builtin_mul_overflow(pace, split.items_per_unit, &picoseconds) ||
      __builtin_mul_overflow(picoseconds, split.count, &picoseconds)) {
    return UINT64_MAX;
  }
  return divideUp(picoseconds, 1000);
}

}  // namespace

bool Job::open(const Split& split, RangeBody body) {
  split_ = split;
  body_ = body;

  const uint64_t expected = expectedNanoseconds(split);
  const bool brief = expected != 0 && expected < kBriefNanoseconds;
  const uint64_t granules = divideUp(split.count, split.granule);
  const uint64_t per_seat = divideUp(granules, shares_.size());
  if (split.order == Order::Ascending) {
    split_.granule = min_chunk_ = max_chunk_ = 1;
    divide(split.count, 1);
  } else if (brief) {
    min_chunk_ = max_chunk_ = per_seat;
    divide(granules, 1);
  } else {
    const Wide worth_claiming = expected == 0 ? 1 : Wide{granules} * kChunkNanoseconds / expected;
    min_chunk_ = std::bit_floor(std::clamp<uint64_t>(worth_claiming, 1, divideUp(per_seat, 4)));
    max_chunk_ = per_seat;
    divide(granules, shares_.size());
  }

  expected_brief_.store(brief, std::memory_order_relaxed);
  help_from_.store(brief ? nanoseconds() + kBriefNanoseconds : 0, std::memory_order_relaxed);
  members_.store(kOpen, std::memory_order_release);
  return !brief;
}

void Job::divide(uint64_t granules, unsigned shares) {
  shares_used_ = shares;
  const uint64_t size = granules / shares;
  const uint64_t longer = granules % shares;
  for (uint64_t begin = 0, i = 0; i < shares; ++i) {
    shares_[i].next.store(begin, std::memory_order_relaxed);
    shares_[i].end = begin += size + (i < longer);
  }
}

Range Job::claim(Share& share) const {
  uint64_t begin = share.next.load(std::memory_order_relaxed);
  while (begin < share.end) {
    const uint64_t left = share.end - begin;
    const uint64_t end = begin + std::min(left, std::clamp(std::bit_floor(left / 4), min_chunk_, max_chunk_));
    if (share.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) {
      return {begin * split_.granule, static_cast<uint64_t>(std::min<Wide>(Wide{end} * split_.granule, split_.count))};
    }
  }
  return {};
}

uint64_t Job::work(unsigned seat, Arena& arena) {
  uint64_t done = 0;
  try {
    for (unsigned step = 0; step < shares_used_; ++step) {
      Share& share = shares_[(seat + step) % shares_used_];
      for (Range chunk = claim(share); !chunk.empty(); chunk = claim(share)) {
        body_(chunk, arena);
        done += chunk.size();
      }
    }
  } catch (...) {
    abandon();
  }
  return done;
}

void Job::abandon() {
  if (!failed_.exchange(true)) failure_ = std::current_exception();
  for (unsigned i = 0; i < shares_used_; ++i) shares_[i].next.store(shares_[i].end, std::memory_order_relaxed);
}

void Job::runAsOwner(unsigned seat, Arena& arena) {
  const uint64_t start = nanoseconds();
  const uint64_t units_done = work(seat, arena);
  if (!split_.pace || units_done == 0) return;
  const uint64_t picoseconds = (nanoseconds() - start) * 1000 / units_done / split_.items_per_unit;
  split_.pace->picoseconds_per_item.store(std::max<uint64_t>(picoseconds, 1), std::memory_order_relaxed);
}

void Job::finish() {
  for (Spin spin(kSpinForHelpers); members_.load() != 0;) {
    if (spin.again()) continue;
    for (uint32_t members = members_ |= kOwnerSleeps; members != kOwnerSleeps; members = members_.load()) {
      sleepWhile(members_, members);
    }
    break;
  }
  if (failure_) {
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

bool Job::wantsHelp() const {
  return (members_.load(std::memory_order_acquire) & kOpen) &&
         nanoseconds() >= help_from_.load(std::memory_order_relaxed);
}

bool Job::tryJoin() {
  uint32_t members = members_.load(std::memory_order_relaxed);
  while (members & kOpen) {
    if (members_.compare_exchange_weak(members, members + 1)) return true;
  }
  return false;
}

void Job::leave() {
  if (--members_ == kOwnerSleeps) wakeAll(members_);
}

}  // namespace plumbcl::scheduler
