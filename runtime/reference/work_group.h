// A group's work-items in the reference executor, each on a fiber that it leaves at a barrier or a sub-group operation.
#pragma once

#include <deque>
#include <optional>

#include "runtime/launch/execution.h"
#include "runtime/reference/fiber.h"
#include "runtime/reference/kernel_call.h"

namespace plumbcl::runtime {

struct WorkItem : PlumbWorkItem {
  enum class State : uint8_t { New, Runnable, AtBarrier, AtSubGroupOperation, Finished };

  void wait(State reason) {
    state = reason;
    fiber.suspend();
  }

  State state;
  Fiber fiber;
  std::byte* stack;
  KernelCall* call;
  // The sub-group operation that it waits at.
  uint32_t site;
  uint32_t operation;
  uint32_t value;
  uint32_t source;
  uint32_t result;
};

// Hands out stacks, the last one returned first, so that a kernel that never waits touches only one.
class StackPool {
 public:
  StackPool(std::byte* memory, uint64_t stack_bytes) : next_(memory), stack_bytes_(stack_bytes) {}

  std::span<std::byte> take() {
    if (free_.empty()) {
      registrations_.emplace_back(std::span(next_, stack_bytes_));
      free_.push_back(std::exchange(next_, next_ + stack_bytes_));
    }
    const std::span stack(free_.back(), stack_bytes_);
    free_.pop_back();
    return stack;
  }

  void giveBack(std::byte* stack) { free_.push_back(stack); }

 private:
  std::byte* next_;
  uint64_t stack_bytes_;
  std::vector<std::byte*> free_;
  std::deque<StackRegistration> registrations_;
};

// For one thread. It stands for one group after another.
class WorkGroup {
 public:
  // `yields` says that the code has kPlumbYield.
  WorkGroup(const Execution& execution, bool yields);

  // It needs this much memory before its first group.
  uint64_t bytes() const { return layout_.bytes(); }
  void place(std::byte* memory);

  void createWorkItems(uint64_t group);
  std::span<WorkItem> items() { return items_; }
  size_t subGroupCount() const { return (items_.size() + sub_group_size_ - 1) / sub_group_size_; }
  std::span<WorkItem> subGroup(size_t index);

  // Unless it is waiting or has finished, runs it until it waits, yields or finishes.
  void advance(WorkItem& item);
  // Completes the earliest operation that anyone in the sub-group waits at. False if there is none.
  bool completeSubGroupOperation(std::span<WorkItem> lanes) const;
  // False when nobody was waiting.
  bool passBarrier();

 private:
  void start(WorkItem& item);

  const PlumbLaunch& launch_;
  uint32_t sub_group_size_;
  ScratchLayout layout_;
  KernelCall call_;
  uint64_t frame_offset_ = 0;
  uint64_t stacks_offset_ = 0;
  uint64_t stack_bytes_ = 0;
  PlumbScratch scratch_{};
  std::optional<StackPool> stacks_;
  std::vector<WorkItem> items_;
};

}  // namespace plumbcl::runtime
