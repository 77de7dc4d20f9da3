// One parallelFor in progress: the shares of its range, and the threads that have joined in.
//
// Seat i starts on share i, so a unit goes to the same worker from one launch to the next. A thread takes a quarter of
// what a share has left: chunks are long at first and short at the end, and nothing is shared per unit. When its own
// share is empty it moves on to its neighbours'.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <vector>

#include "scheduler/parallel.h"

namespace plumbcl::scheduler {

class Job {
 public:
  explicit Job(unsigned seats) : shares_(seats) {}

  // For the thread that owns the job. open() returns whether the work is worth waking helpers for at once.
  bool open(const Split& split, RangeBody body);
  // work(), timed for the pace.
  void runAsOwner(unsigned seat, Arena& arena);
  // Waits for the helpers to leave, and rethrows what the body threw.
  void finish();

  // For helpers. Work that was expected to be brief wants help only once it has proved not to be.
  bool wantsHelp() const;
  bool tryJoin();
  void leave();
  // True once, if open() did not ask for helpers.
  bool provedLong() { return expected_brief_.exchange(false, std::memory_order_relaxed); }

  // Runs chunks until none is left to start, and returns how many units they held.
  uint64_t work(unsigned seat, Arena& arena);
  // Admits no more helpers. True for the first caller.
  bool close() { return members_.fetch_and(~kOpen) & kOpen; }

 private:
  // In granules.
  struct alignas(64) Share {
    std::atomic<uint64_t> next{0};
    uint64_t end = 0;
  };

  // The low bits of `members_` count the helpers.
  static constexpr uint32_t kOpen = 1U << 31;
  static constexpr uint32_t kOwnerSleeps = 1U << 30;

  void divide(uint64_t granules, unsigned shares);
  Range claim(Share& share) const;
  void abandon();

  std::atomic<uint32_t> members_{0};
  std::atomic<uint64_t> help_from_{0};
  std::atomic<bool> expected_brief_{false};

  alignas(64) Split split_;
  RangeBody body_;
  uint64_t min_chunk_ = 1;
  uint64_t max_chunk_ = 1;
  unsigned shares_used_ = 0;
  std::vector<Share> shares_;

  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

}  // namespace plumbcl::scheduler
