#include "runtime/reference/work_group.h"

#include <algorithm>

namespace plumbcl::runtime {
namespace {

// Beyond the kernel's own frames: libffi, our callbacks, the dynamic linker, and the C library's printf.
constexpr uint64_t kStackMargin = uint64_t{32} << 10;
constexpr uint64_t kPrintfStackMargin = uint64_t{256} << 10;

using State = WorkItem::State;

void waitAtBarrier(PlumbWorkItem* item) { static_cast<WorkItem*>(item)->wait(State::AtBarrier); }

void stop(PlumbWorkItem* item) { static_cast<WorkItem*>(item)->wait(State::Finished); }

uint32_t waitAtSubGroupOperation(PlumbWorkItem* base, uint32_t site, uint32_t operation, uint32_t value,
                                 uint32_t source) {
  auto& item = *static_cast<WorkItem*>(base);
  if (operation == kPlumbYield) {
    item.wait(State::Runnable);
    return 0;
  }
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

}  // namespace

WorkGroup::WorkGroup(const Execution& execution, bool yields)
    : launch_(execution.launch), sub_group_size_(execution.kernel.sub_group_size), call_(execution, layout_) {
  const protocol::KernelInfo& kernel = execution.kernel;
  frame_offset_ = layout_.add(execution.code.info.frame_bytes);
  ScratchLayout one_stack;
  one_stack.add(execution.code.info.stack_bytes);
  one_stack.add(kernel.uses_printf ? kPrintfStackMargin : kStackMargin);
  stack_bytes_ = one_stack.bytes();
  const uint64_t waiting_at_once = kernel.has_barrier || yields ? execution.groupSize()
                                   : kernel.sees_groups         ? sub_group_size_
                                                                : 1;
  stacks_offset_ = layout_.add(stack_bytes_, waiting_at_once);
}

void WorkGroup::place(std::byte* memory) {
  call_.placeLocalArguments(memory);
  scratch_ = {.local_arguments = reinterpret_cast<plumb_u8*>(memory),
              .local_argument_bytes = frame_offset_,
              .frame = reinterpret_cast<plumb_u8*>(memory + frame_offset_)};
  stacks_.emplace(memory + stacks_offset_, stack_bytes_);
}

void WorkGroup::createWorkItems(uint64_t group) {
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

std::span<WorkItem> WorkGroup::subGroup(size_t index) {
  const size_t first = index * sub_group_size_;
  return items().subspan(first, std::min<size_t>(sub_group_size_, items_.size() - first));
}

void WorkGroup::advance(WorkItem& item) {
  if (item.state == State::New) start(item);
  if (item.state != State::Runnable) return;
  item.fiber.resume();
  if (item.state == State::Finished) stacks_->giveBack(item.stack);
}

void WorkGroup::start(WorkItem& item) {
  const std::span<std::byte> stack = stacks_->take();
  item.stack = stack.data();
  item.stack_begin = reinterpret_cast<const plumb_u8*>(stack.data());
  item.stack_end = item.stack_begin + stack.size();
  item.fiber.start(stack, workItemMain, &item);
  item.state = State::Runnable;
}

bool WorkGroup::completeSubGroupOperation(std::span<WorkItem> lanes) const {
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
      const uint32_t source = lane.source % sub_group_size_;
      lane.result = active >> source & 1 ? lanes[source].value : 0;
    }
  }
  return true;
}

bool WorkGroup::passBarrier() {
  bool any = false;
  for (WorkItem& item : items_) {
    if (item.state != State::AtBarrier) continue;
    item.state = State::Runnable;
    any = true;
  }
  return any;
}

}  // namespace plumbcl::runtime
