// Runs the groups of a checked kernel on one thread, a work-item at a time, each on a fiber that it leaves when it must
// wait for others. The schedule is the reference executor's, so the results are too.
#pragma once

#include <deque>

#include "runtime/checker/kernel/group_order.h"
#include "runtime/reference/fiber.h"

namespace plumbcl::runtime {

class Worker;

struct CheckedItem : PlumbCheckedItem {
  enum class State : uint8_t { Runnable, AtBarrier, AtSubGroupOperation, Finished };

  // Runs `errand` on the thread's own stack, where it has room and may throw. Then the launch fails, and this does not
  // return.
  template <typename Errand>
  void offload(const Errand& errand);
  // `describe` returns the Finding, and is only called for the first.
  template <typename Describe>
  void raise(const Tally::Key& key, const Describe& describe);
  WorkItemIds ids() const;

  Worker* worker = nullptr;
  ItemOrder order;
  State state = State::Finished;
  Fiber fiber;
  // The sub-group operation that it waits at; `value` becomes the result.
  uint32_t site = 0;
  uint32_t operation = 0;
  uint32_t value = 0;
  uint32_t source = 0;
};

// What the checks need of a protocol::CheckSite, in a word.
struct SiteSummary {
  uint32_t bytes;
  uint8_t alignment_mask;
  // Of four bytes, and no part of an asynchronous copy.
  bool is_plain_word;
  bool is_output;
  bool is_async;
};

class Worker {
 public:
  explicit Worker(CheckedLaunch& checked);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  void run(scheduler::Range groups, scheduler::Arena& arena);

  CheckedMemory& object(CheckedItem& item, uint32_t number) {
    if (number >= known_objects_) [[unlikely]]
      learnObjects(item);
    return objects_[number];
  }

  const CheckedMemory* objectIfKnown(uint32_t number) const {
    return number < known_objects_ ? &objects_[number] : nullptr;
  }

  // Where the poison that was last stored at an address came from. It forgets most.
  struct StoredOrigin {
    uint64_t word = 0;
    uint64_t origin = 0;
    uint64_t group = 0;
  };
  StoredOrigin& storedOrigin(uint64_t word) { return stored_origins_[word % stored_origins_.size()]; }

  CheckedLaunch& launch;
  GroupOrder order;
  std::vector<SiteSummary> sites;
  Tally tally;
  uint64_t group = 0;
  // Whether the race check keeps the latest of many unordered reads: only finer synchronisation than barriers needs it.
  bool keeps_latest_read = false;
  // Pages of system memory that are known to exist.
  std::array<uint64_t, 64> readable_pages{};
  // Takes the atomic operations that are refused.
  alignas(16) std::array<uint8_t, 16> nowhere{};

 private:
  friend struct CheckedItem;

  struct LocalMemory {
    uint32_t object;
    std::vector<uint8_t> poison;
    std::unique_ptr<History> history;
  };

  void layOutArguments();
  void shadowLocalMemory();
  [[gnu::noinline]] void learnObjects(CheckedItem& item);
  void placeMemory(std::byte* memory);
  void startGroup(uint64_t number);
  void startItem(CheckedItem& item, uint32_t lane);
  void runAlone(scheduler::Range groups);
  void runTogether();
  void resume(CheckedItem& item);
  void leave(CheckedItem& item, CheckedItem::State reason);
  bool completeSubGroupOperation(std::span<CheckedItem> lanes);
  void meetInSubGroup(std::span<CheckedItem> lanes, uint64_t active);
  bool passBarrier();
  void reportDivergence();
  void checkNewCopies();
  void finishGroup();
  template <typename Describe>
  void raise(const Tally::Key& key, const Describe& describe) {
    if (!tally.countRepeat(key)) tally.reportFirst(key, describe());
  }

  std::vector<CheckedMemory> objects_;
  uint32_t known_objects_ = 0;
  std::vector<LocalMemory> local_memory_;
  std::vector<StoredOrigin> stored_origins_{1024};

  void (*entry_)(PlumbCheckedItem*);
  std::vector<plumb_u64> arguments_;
  std::vector<uint64_t> local_offsets_;
  std::vector<std::vector<uint64_t>> aggregates_;
  ScratchLayout layout_;
  uint64_t frame_offset_ = 0;
  uint64_t stacks_offset_ = 0;
  uint64_t stack_bytes_ = 0;
  uint64_t stack_count_ = 1;
  PlumbScratch scratch_{};
  std::byte* stacks_ = nullptr;

  // One, if no work-item ever waits.
  std::vector<CheckedItem> items_;
  // Of the running group.
  PlumbWorkItem first_{};
  uint32_t item_count_ = 0;
  std::array<uint64_t, 3> next_local_id_{};
  // A work-item that waits hands the thread straight to the next one before this.
  CheckedItem* batch_end_ = nullptr;

  CheckedItem* errand_of_ = nullptr;
  void (*errand_)(const void*) = nullptr;
  const void* errand_argument_ = nullptr;
};

template <typename Errand>
void CheckedItem::offload(const Errand& errand) {
  worker->errand_of_ = this;
  worker->errand_ = [](const void* self) { (*static_cast<const Errand*>(self))(); };
  worker->errand_argument_ = &errand;
  fiber.suspend();
}

template <typename Describe>
void CheckedItem::raise(const Tally::Key& key, const Describe& describe) {
  if (!worker->tally.countRepeat(key)) offload([&] { worker->tally.reportFirst(key, describe()); });
}

inline WorkItemIds CheckedItem::ids() const { return idsOf(worker->launch.launch, worker->group, order.lane); }

// Fill in the functions that only checked kernels call.
void addAccessFunctions(PlumbCheckedLaunch& launch);
void addOrderingFunctions(PlumbCheckedLaunch& launch);

}  // namespace plumbcl::runtime
