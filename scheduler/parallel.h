// How a running task spreads a range of work over its pool.
//
//   parallelFor({.count = groups, .pace = &pace_}, [&](Range range, Arena& arena) {
//     entry(range.begin, range.end, arena.reserve(frame_bytes));
//   });
#pragma once

#include <atomic>
#include <cstdint>

#include "scheduler/arena.h"

namespace plumbcl::scheduler {

struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
};

// What a kind of work cost when it last ran, so that work known to be brief wakes nobody. Keep one beside each piece of
// machine code. A wrong figure only delays the helpers, which also join anything that they see lasting.
struct Pace {
  // 0 when unknown.
  std::atomic<uint64_t> picoseconds_per_item{0};
};

enum class Order : uint8_t {
  // Each worker starts on a contiguous share, the same one every time, and then takes chunks from the others.
  Any,
  // One unit at a time in ascending order, for units that may wait for earlier ones.
  Ascending,
};

struct Split {
  // The units are [0, count).
  uint64_t count = 0;
  Order order = Order::Any;
  // With Order::Any, chunks start at multiples of this.
  uint64_t granule = 1;
  Pace* pace = nullptr;
  // How many of the items that `pace` counts make a unit: the work-items of a group, say.
  uint64_t items_per_unit = 1;
  // Keeps it all on the calling thread.
  bool alone = false;
};

// A reference to a callable, which must outlive it.
class RangeBody {
 public:
  RangeBody() = default;
  template <typename Body>
  RangeBody(const Body& body)
      : body_(&body),
        call_([](const void* self, Range range, Arena& arena) { (*static_cast<const Body*>(self))(range, arena); }) {}

  void operator()(Range range, Arena& arena) const { call_(body_, range, arena); }

 private:
  const void* body_ = nullptr;
  void (*call_)(const void*, Range, Arena&) = nullptr;
};

// Calls `body` on disjoint chunks that cover the units, from several threads at once, and returns when all are done.
// Every thread rounds to nearest, keeps subnormals and masks floating-point traps. If `body` throws, chunks not yet
// started are dropped and the first exception is rethrown here. Outside a task, the caller does all the work.
// It may not be nested.
void parallelFor(const Split& split, RangeBody body);

}  // namespace plumbcl::scheduler
