// Which threads do the work, and how a range is split among them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "scheduler/thread.h"
#include "tests/scheduler/harness.h"

namespace plumbcl::scheduler {
namespace {

using namespace std::chrono_literals;

// In ascending order.
std::vector<Range> chunksOf(unsigned workers, const Split& split) {
  std::mutex mutex;
  std::vector<Range> chunks;
  runOn(workers, [&] {
    parallelFor(split, [&](Range chunk, Arena&) {
      const std::lock_guard lock(mutex);
      chunks.push_back(chunk);
    });
  });
  std::ranges::sort(chunks, {}, &Range::begin);
  return chunks;
}

TEST(ParallelFor, CoversTheRangeOnceInFewAlignedChunks) {
  for (unsigned workers : {1, 2, 7, 128}) {
    for (uint64_t count : {0UL, 1UL, 2UL, 127UL, 1000UL, 1UL << 40, UINT64_MAX}) {
      for (uint64_t granule : {1, 12}) {
        for (uint64_t picoseconds : {0, 1, 1'000'000}) {
          SCOPED_TRACE(testing::Message() << workers << " " << count << " " << granule << " " << picoseconds);
          Pace pace{picoseconds};
          const auto chunks = chunksOf(workers, {.count = count, .granule = granule, .pace = &pace});
          uint64_t covered = 0;
          for (Range chunk : chunks) {
            ASSERT_TRUE(chunk.begin == covered && chunk.end > covered && chunk.begin % granule == 0);
            covered = chunk.end;
          }
          EXPECT_EQ(covered, count);
          EXPECT_LE(chunks.size(), workers * 4 * std::bit_width(count));
        }
      }
    }
  }
}

TEST(ParallelFor, KeepsWhatMustRunAloneInOnePiece) { EXPECT_EQ(chunksOf(7, {.count = 1000, .alone = true}).size(), 1); }

// Holds each thread in its first chunk until all have one, and returns where each arena's began.
std::map<uint64_t, const Arena*> firstChunks(unsigned workers, Split split) {
  std::mutex mutex;
  std::map<const Arena*, uint64_t> first;
  std::latch all_started(workers);
  runOn(workers, [&] {
    parallelFor(split, [&](Range chunk, Arena& arena) {
      std::unique_lock lock(mutex);
      const bool is_first = first.emplace(&arena, chunk.begin).second;
      lock.unlock();
      if (is_first) all_started.arrive_and_wait();
    });
  });
  std::map<uint64_t, const Arena*> arenas;
  for (const auto& [arena, begin] : first) arenas[begin] = arena;
  return arenas;
}

TEST(ParallelFor, GivesEachSeatTheSameShareEveryTime) {
  const auto shares = firstChunks(128, {.count = 12'800});
  ASSERT_EQ(shares.size(), 128);
  for (uint64_t seat = 0; seat < 128; ++seat) EXPECT_TRUE(shares.contains(seat * 100));
  EXPECT_EQ(firstChunks(128, {.count = 12'800}), shares);
}

TEST(ParallelFor, GetsHelpWhenWorkThatWasBriefIsNot) {
  Pace brief{1};
  EXPECT_EQ(firstChunks(4, {.count = 64, .pace = &brief}).size(), 4);
  EXPECT_GT(brief.picoseconds_per_item, 1);
}

TEST(ParallelFor, TakesOverTheShareOfASlowThread) {
  std::atomic<uint64_t> done{0};
  runOn(2, [&] {
    parallelFor({.count = 1024}, [&](Range chunk, Arena&) {
      while (chunk.begin == 0 && done + chunk.size() < 1024) std::this_thread::yield();
      done += chunk.size();
    });
  });
  EXPECT_EQ(done, 1024);
}

TEST(ParallelFor, LetsAscendingUnitsWaitForEarlierOnes) {
  for (unsigned workers : {1, 4}) {
    std::atomic<uint64_t> turn{0};
    runOn(workers, [&] {
      parallelFor({.count = 200, .order = Order::Ascending, .granule = 8}, [&](Range unit, Arena&) {
        while (turn != unit.begin) std::this_thread::yield();
        ++turn;
      });
    });
    EXPECT_EQ(turn, 200);
  }
}

TEST(ParallelFor, RethrowsAndStaysUsable) {
  runOn(4, [] {
    const auto body = [](Range chunk, Arena&) {
      if (chunk.end == 1000) throw std::range_error("last");
    };
    EXPECT_THROW(parallelFor({.count = 1000}, body), std::range_error);
    EXPECT_NO_THROW(parallelFor({.count = 999}, body));
  });
}

TEST(ParallelFor, UsesTheDefaultFloatModeAndRestoresTheCallers) {
  const unsigned original = _mm_getcsr();
  const unsigned hostile = (_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO) | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
  std::atomic<int> wrong{0};
  _mm_setcsr(hostile);
  // A pool of its own, so that its threads inherit the mode.
  runOn(3, [&] {
    std::latch all_started(3);
    parallelFor({.count = 3}, [&](Range, Arena&) {
      wrong += (_mm_getcsr() & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK;
      volatile float zero = 0;
      zero = 1 / zero;
      all_started.arrive_and_wait();
    });
  });
  const unsigned after = _mm_getcsr();
  _mm_setcsr(original);
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(after, hostile);
}

TEST(Arena, GrowsAlignedAndRefusesTheImpossible) {
  Arena arena;
  for (size_t bytes : {1, 5 << 20, 100}) {
    std::byte* data = arena.reserve(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % 4096, 0);
    std::fill_n(data, bytes, std::byte{1});
  }
  EXPECT_THROW(arena.reserve(SIZE_MAX), std::bad_alloc);
  EXPECT_THROW(arena.reserve(size_t{1} << 60), std::bad_alloc);
  EXPECT_NE(arena.reserve(1), nullptr);
}

TEST(Pool, NeverHasMoreThreadsComputingThanSeats) {
  std::atomic<int> computing{0};
  std::atomic<int> excesses{0};
  const auto spread = [&] {
    parallelFor({.count = 8}, [&](Range, Arena&) {
      excesses += ++computing > 2;
      std::this_thread::sleep_for(50us);
      --computing;
    });
  };
  Pool& pool = poolOf(2);
  std::vector<std::jthread> waiters(4);
  for (std::jthread& waiter : waiters) {
    waiter = std::jthread([&] {
      Stream stream(pool);
      for (int i = 0; i < 30; ++i) submit(stream, doing(spread))->wait();
    });
  }
  waiters.clear();
  EXPECT_EQ(excesses, 0);
}

TEST(Pool, RunsWhatNobodyWaitsFor) {
  for (unsigned workers : {1, 2}) {
    Stream stream(poolOf(workers));
    // The pauses catch the workers spinning, napping, falling asleep and asleep.
    for (auto pause = 0us; pause < 5ms; pause += 50us + pause / 8) {
      const TaskPointer task = submit(stream, doing([] {}));
      while (!task->finished()) std::this_thread::sleep_for(20us);
      EXPECT_EQ(task->outcome(), 0);
      std::this_thread::sleep_for(pause);
    }
  }
}

TEST(Pool, RunsOnTheCallerOnlyWhatMayRunThere) {
  Stream stream(poolOf(5));
  const auto runsOnCaller = [&](Task::Traits traits, bool about_to_wait) {
    std::thread::id runner;
    const TaskPointer task = doing([&] { runner = std::this_thread::get_id(); }, traits);
    stream.submit(task, {}, kInOrder, about_to_wait);
    while (!about_to_wait && !task->finished()) std::this_thread::yield();
    task->wait();
    return runner == std::this_thread::get_id();
  };
  EXPECT_TRUE(runsOnCaller({}, true));
  EXPECT_TRUE(runsOnCaller({.instant = true}, false));
  EXPECT_FALSE(runsOnCaller({}, false));
  EXPECT_FALSE(runsOnCaller({.needs_worker_stack = true}, true));
}

TEST(Pool, AWaiterLeavesOtherStreamsWorkAlone) {
  Stream mine(poolOf(2));
  Stream other(poolOf(2));
  for (int round = 0; round < 100; ++round) {
    std::latch released(1);
    const TaskPointer stuck = submit(other, doing([&] { released.wait(); }));
    submit(mine, doing([] {}))->wait();
    ASSERT_FALSE(stuck->finished());
    released.count_down();
    stuck->wait();
  }
}

TEST(Pool, RunsInstantTasksWhileEverySeatIsBusy) {
  Stream busy(poolOf(1));
  std::latch running(1);
  std::latch released(1);
  submit(busy, doing([&] { running.count_down(), released.wait(); }));
  running.wait();
  Stream other(poolOf(1));
  EXPECT_TRUE(submit(other, doing([&] { released.count_down(); }, {.instant = true}))->finished());
  busy.finish();
}

TEST(Pool, RunsUnorderedTasksSideBySide) {
  Stream stream(poolOf(4));
  std::latch all_running(4);
  for (int i = 0; i < 4; ++i) submit(stream, doing([&] { all_running.arrive_and_wait(); }), kUnordered);
  stream.finish();
  EXPECT_TRUE(all_running.try_wait());
}

}  // namespace
}  // namespace plumbcl::scheduler
