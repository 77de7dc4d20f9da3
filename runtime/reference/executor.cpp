// The reference executor: the unoptimised kernel, a work-item at a time, each on a fiber that it leaves at a barrier or
// a sub-group operation. It is the oracle for the fast path, so it is kept plain.

#include <algorithm>
#include <deque>
#include <optional>

#include "runtime/launch/execution.h"
#include "runtime/reference/fiber.h"
#include "runtime/reference/kernel_call.h"

namespace plumbcl::runtime {
namespace {

// Beyond the kernel's own frames: libffi, our callbacks, the dynamic linker, and the C library's printf.
constexpr uint64_t kStackMargin = uint64_t{32} << 10;
constexpr uint64_t kPrintfStackMargin = uint64_t{256} << 10;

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

using State = WorkItem::State;

void waitAtBarrier(PlumbWorkItem* item) { static_cast<WorkItem*>(item)->wait(State::AtBarrier); }

void stop(PlumbWorkItem* item) { static_cast<WorkItem*>(item)->wait(State::Finished); }

uint32_t waitAtSubGroupOperation(PlumbWorkItem* base, uint32_t site, uint32_t operation, uint32_t value,
                                 uint32_t source) {
  auto& item = *static_cast<WorkItem*>(base);
  item.site = site;
  item.operation = operation;
  item.value = value;
  item.source = source;
  item.wait(State::AtSubGroupOperation);
  return item.result;
}

void workItemMain(void* argument) {
  auto& item = *static_cast<WorkItem*>(argument);
  (*item.call)(item);
  item.state = State::Finished;
}

// Completes the earliest operation that anyone in the sub-group waits at. False if there is none.
bool completeSubGroupOperation(std::span<WorkItem> lanes, uint32_t sub_group_size) {
  std::optional<uint32_t> site;
  for (const WorkItem& lane : lanes) {
    if (lane.state == State::AtSubGroupOperation) site = std::min(lane.site, site.value_or(lane.site));
  }
  if (!site) return false;

  uint64_t active = 0;
  uint32_t ballot = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i].state != State::AtSubGroupOperation || lanes[i].site != *site) continue;
    active |= uint64_t{1} << i;
    if (lanes[i].operation == kPlumbSubGroupBallot && lanes[i].value != 0) ballot |= uint64_t{1} << i;
  }
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (!(active >> i & 1)) continue;
    WorkItem& lane = lanes[i];
    lane.state = State::Runnable;
    lane.result = ballot;
    if (lane.operation == kPlumbSubGroupShuffle) {
      const uint32_t source = lane.source % sub_group_size;
      lane.result = active >> source & 1 ? lanes[source].value : 0;
    }
  }
  return true;
}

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

// Runs groups on one thread.
class GroupRunner {
 public:
  GroupRunner(const Execution& execution, scheduler::Arena& arena)
      : launch_(execution.launch), sub_group_size_(execution.kernel.sub_group_size), call_(execution, layout_) {
    const protocol::KernelInfo& kernel = execution.kernel;
    const uint64_t frame = layout_.add(execution.code.info.frame_bytes);
    ScratchLayout one_stack;
    one_stack.add(execution.code.info.stack_bytes);
    one_stack.add(kernel.uses_printf ? kPrintfStackMargin : kStackMargin);
    const uint64_t waiting_at_once = kernel.has_barrier   ? execution.groupSize()
                                     : kernel.sees_groups ? sub_group_size_
                                                          : 1;
    const uint64_t stacks = layout_.add(one_stack.bytes(), waiting_at_once);

    std::byte* memory = arena.reserve(layout_.bytes());
    call_.placeLocalArguments(memory);
    scratch_ = {.local_arguments = reinterpret_cast<plumb_u8*>(memory),
                .local_argument_bytes = frame,
                .frame = reinterpret_cast<plumb_u8*>(memory + frame)};
    stacks_.emplace(memory + stacks, one_stack.bytes());
  }

  void run(uint64_t group) {
    createWorkItems(group);
    do {
      for (size_t first = 0; first < items_.size(); first += sub_group_size_) {
        runSubGroup(std::span(items_).subspan(first, std::min<size_t>(sub_group_size_, items_.size() - first)));
      }
    } while (passBarrier());
  }

 private:
  void createWorkItems(uint64_t group) {
    WorkItem item{};
    item.launch = &launch_;
    item.scratch = &scratch_;
    item.barrier = waitAtBarrier;
    item.stop = stop;
    item.sub_group = waitAtSubGroupOperation;
    item.call = &call_;
    for (int d = 0; d < 3; ++d) {
      item.group_id[d] = group % launch_.num_groups[d];
      group /= launch_.num_groups[d];
      const uint64_t left = launch_.global_size[d] - item.group_id[d] * launch_.enqueued_local_size[d];
      item.local_size[d] = std::min<uint64_t>(launch_.enqueued_local_size[d], left);
    }

    items_.assign(item.local_size[0] * item.local_size[1] * item.local_size[2], item);
    for (size_t index = 0; index < items_.size(); ++index) {
      uint64_t rest = index;
      for (int d = 0; d < 3; ++d) {
        const uint64_t local_id = rest % item.local_size[d];
        rest /= item.local_size[d];
        items_[index].local_id[d] = local_id;
        items_[index].global_id[d] =
            launch_.global_offset[d] + item.group_id[d] * launch_.enqueued_local_size[d] + local_id;
      }
    }
  }

  // Until each of its work-items is at a barrier or has finished.
  void runSubGroup(std::span<WorkItem> lanes) {
    do {
      for (WorkItem& item : lanes) {
        if (item.state == State::New) start(item);
        if (item.state != State::Runnable) continue;
        item.fiber.resume();
        if (item.state == State::Finished) stacks_->giveBack(item.stack);
      }
    } while (completeSubGroupOperation(lanes, sub_group_size_));
  }

  void start(WorkItem& item) {
    const std::span<std::byte> stack = stacks_->take();
    item.stack = stack.data();
    item.stack_begin = reinterpret_cast<const plumb_u8*>(stack.data());
    item.stack_end = item.stack_begin + stack.size();
    item.fiber.start(stack, workItemMain, &item);
    item.state = State::Runnable;
  }

  // False when nobody was waiting.
  bool passBarrier() {
    bool any = false;
    for (WorkItem& item : items_) {
      if (item.state != State::AtBarrier) continue;
      item.state = State::Runnable;
      any = true;
    }
    return any;
  }

  const PlumbLaunch& launch_;
  uint32_t sub_group_size_;
  ScratchLayout layout_;
  KernelCall call_;
  PlumbScratch scratch_{};
  std::optional<StackPool> stacks_;
  std::vector<WorkItem> items_;
};

}  // namespace

void runReference(const Execution& execution) {
  // Nothing has analysed this code, so any group may be waiting for an earlier one.
  const scheduler::Split split{.count = execution.groupCount(),
                               .order = scheduler::Order::Ascending,
                               .pace = &execution.pace,
                               .items_per_unit = execution.groupSize()};
  scheduler::parallelFor(split, [&](scheduler::Range groups, scheduler::Arena& arena) {
    GroupRunner runner(execution, arena);
    for (uint64_t group = groups.begin; group < groups.end; ++group) runner.run(group);
  });
}

}  // namespace plumbcl::runtime
