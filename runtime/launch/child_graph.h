// The commands that a launch and its descendants have enqueued on the device, and the events among them.
//
// A command is ready once the events in its wait list are complete, and is complete once it has run and its own
// children are. Ready commands are taken oldest first, so one that keeps enqueuing itself cannot starve the others. A
// failure passes to all that waits for it, and so up to the launch. Nothing here recurses, and nothing here locks.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "runtime/launch/range.h"

namespace plumbcl::runtime {

class KernelCode;

// One launch of a block. A marker has no code.
struct ChildLaunch {
  KernelCode* code = nullptr;
  NDRange range;
  std::vector<std::byte> captures;
  std::vector<uint64_t> local_sizes;
};

class ChildGraph {
 public:
  // Zero is no event. A released event's number is not used again.
  using Event = uint64_t;

  // The part of a queue that a command takes until it is complete.
  struct Charge {
    uint64_t* used_bytes = nullptr;
    uint64_t bytes = 0;
  };

  // It starts with the launch itself as the running command.
  ChildGraph();

  // Adds a child of the running command. Every event in `waits` is valid.
  Event addCommand(ChildLaunch launch, std::span<const Event> waits, Charge charge, bool wants_event);
  Event addUserEvent();

  bool isValid(Event event) const;
  size_t eventCount() const { return event_count_; }
  // These take a valid event.
  void retain(Event event);
  void release(Event event);
  // False unless it is a user event that has not been set.
  bool setStatus(Event event, int status);
  // Writes the nanoseconds from the command's start to its end, and to its completion, once it is complete.
  void captureTimes(Event event, uint64_t* times);

  // Ends the running command and starts the next. Nothing when none is ready.
  std::optional<ChildLaunch> advance();

  // Once nothing is ready: whether all has finished, and the first negative status that reached the launch, or zero.
  bool isComplete() const { return nodes_[kRoot].unfinished == 0; }
  int status() const { return nodes_[kRoot].status; }

 private:
  using Index = uint32_t;
  static constexpr Index kRoot = 0;
  static constexpr Index kNone = UINT32_MAX;

  struct Node {
    uint32_t generation = 1;
    uint32_t references = 0;
    // None for the launch and for user events.
    Index parent = kNone;
    uint32_t unmet_waits = 0;
    // Its own work, and each child that is not complete.
    uint32_t unfinished = 1;
    int status = 0;
    std::vector<Index> dependents;
    ChildLaunch launch;
    Charge charge;
    uint64_t started = 0;
    uint64_t ended = 0;
    uint64_t completed = 0;
    uint64_t* times = nullptr;
  };

  static Index indexOf(Event event) { return static_cast<Index>(event); }
  static void writeTimes(const Node& node);

  Index allocate();
  Event publish(Index index);
  void recycleIfUnused(Index index);
  void finishPart(Index index);

  std::deque<Node> nodes_;
  std::vector<Index> unused_;
  std::deque<Index> ready_;
  size_t event_count_ = 0;
  Index running_ = kRoot;
  // Whose children the running command's are.
  Index adopter_ = kRoot;
};

}  // namespace plumbcl::runtime
