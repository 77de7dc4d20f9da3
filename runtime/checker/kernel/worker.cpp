#include "runtime/checker/kernel/worker.h"

#include <cstring>

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;
using State = CheckedItem::State;

// Beyond the kernel's own frames: our callbacks, and the C library's printf or the runtime's enqueue.
constexpr uint64_t kStackMargin = uint64_t{32} << 10;
constexpr uint64_t kLargeStackMargin = uint64_t{256} << 10;
// So that the tops of the stacks do not all fall into one set of the cache.
constexpr uint64_t kStackStagger = 384;
constexpr uint64_t kPageBytes = 4096;

CheckedItem& itemOf(PlumbWorkItem* item) {
  return *static_cast<CheckedItem*>(reinterpret_cast<PlumbCheckedItem*>(item));
}

void addTo(std::vector<Party>& parties, std::optional<uint32_t> site, uint32_t lane, uint64_t iteration = 0) {
  auto party = std::ranges::find_if(
      parties, [&](const Party& each) { return each.site == site && each.iteration == iteration; });
  if (party == parties.end()) party = parties.insert(party, {site, iteration});
  party->lanes.push_back(lane);
}

}  // namespace

Worker::Worker(CheckedLaunch& checked)
    : launch(checked),
      order(checked),
      entry_(reinterpret_cast<void (*)(PlumbCheckedItem*)>(checked.execution.code.function.get())) {
  const protocol::CheckTable& table = launch.table;
  const Execution& execution = launch.execution;
  keeps_latest_read = table.has_sub_group_operations;
  for (const protocol::CheckSite& site : table.sites) {
    sites.push_back({site.bytes, static_cast<uint8_t>(site.alignment - 1), site.bytes == 4 && !site.is_async,
                     site.is_output, site.is_async});
    keeps_latest_read |= site.releases || site.is_legacy;
  }
  launch.objects.copyInto(objects_);
  known_objects_ = objects_.size();
  shadowLocalMemory();
  layOutArguments();

  frame_offset_ = layout_.add(execution.code.info.frame_bytes);
  const bool needs_room = execution.kernel.uses_printf || execution.kernel.uses_device_queue;
  stack_bytes_ = execution.code.info.stack_bytes + (needs_room ? kLargeStackMargin : kStackMargin);
  stack_bytes_ = (stack_bytes_ / kPageBytes + 1) * kPageBytes + kStackStagger;
  const bool waits = table.has_barriers || table.has_sub_group_operations;
  if (waits) stack_count_ = table.has_barriers ? execution.groupSize() : execution.kernel.sub_group_size;
  stacks_offset_ = layout_.add(stack_bytes_, stack_count_);
  items_ = std::vector<CheckedItem>(waits ? execution.groupSize() : 1);
}

void Worker::shadowLocalMemory() {
  for (CheckedMemory& memory : objects_) {
    if (memory.space != Space::Local) continue;
    LocalMemory& local = local_memory_.emplace_back(LocalMemory{memory.number, std::vector<uint8_t>(memory.size)});
    memory.poison = local.poison.data();
    protocol::Usage usage = memory.about->usage;
    usage.include(launch.table.objects[kPlumbSystemObject].usage);
    if (launch.checks_races && memory.about->kind != protocol::ObjectKind::Collective && History::isNeeded(usage)) {
      local.history = std::make_unique<History>(memory.size, usage);
      memory.cells = local.history->cellsFrom(0);
    }
  }
}

void Worker::layOutArguments() {
  const Execution& execution = launch.execution;
  arguments_.resize(execution.arguments.size());
  local_offsets_.resize(arguments_.size());
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const protocol::ArgumentInfo& parameter = execution.kernel.arguments[index];
    const uint64_t given = execution.arguments[index].word;
    arguments_[index] = given;
    if (parameter.kind == ArgumentKind::Global || parameter.kind == ArgumentKind::Constant) {
      arguments_[index] = launch.host_copies.addressFor(execution.arguments[index]);
    }
    if (parameter.kind == ArgumentKind::Local) local_offsets_[index] = layout_.add(given);
    if (parameter.kind != ArgumentKind::Value) continue;
    std::vector<uint64_t>& words = aggregates_.emplace_back(parameter.size / sizeof(uint64_t) + 1);
    std::memcpy(words.data(), reinterpret_cast<const void*>(given), parameter.size);
    arguments_[index] =
        parameter.passing == protocol::Passing::Bytes ? reinterpret_cast<uint64_t>(words.data()) : words.front();
  }
}

void Worker::learnObjects(CheckedItem& item) {
  item.offload([&] { launch.objects.copyInto(objects_); });
  known_objects_ = objects_.size();
}

void Worker::placeMemory(std::byte* memory) {
  auto* bytes = reinterpret_cast<plumb_u8*>(memory);
  scratch_ = {.local_arguments = bytes, .local_argument_bytes = frame_offset_, .frame = bytes + frame_offset_};
  stacks_ = memory + stacks_offset_;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if (launch.execution.kernel.arguments[index].kind != ArgumentKind::Local) continue;
    arguments_[index] = reinterpret_cast<uint64_t>(memory + local_offsets_[index]);
  }

  for (size_t lane = 0; lane < items_.size(); ++lane) {
    CheckedItem& item = items_[lane];
    item.worker = this;
    item.arguments = arguments_.data();
    item.item.launch = &launch.launch;
    item.item.scratch = &scratch_;
    item.item.stack_begin = reinterpret_cast<const plumb_u8*>(stacks_ + lane % stack_count_ * stack_bytes_);
    item.item.stack_end = item.item.stack_begin + stack_bytes_;
    item.item.barrier = [](PlumbWorkItem* base) { itemOf(base).worker->leave(itemOf(base), State::AtBarrier); };
    item.item.sub_group = [](PlumbWorkItem* base, plumb_u32 site, plumb_u32 operation, plumb_u32 value,
                             plumb_u32 source) {
      CheckedItem& waiting = itemOf(base);
      std::tie(waiting.site, waiting.operation, waiting.value, waiting.source) =
          std::tie(site, operation, value, source);
      waiting.worker->leave(waiting, State::AtSubGroupOperation);
      return waiting.value;
    };
  }
}

void Worker::run(scheduler::Range groups, scheduler::Arena& arena) {
  std::byte* memory = arena.reserve(layout_.bytes());
  if (memory + stacks_offset_ != stacks_) placeMemory(memory);
  std::deque<StackRegistration> registrations;
  for (uint64_t stack = 0; stack < stack_count_; ++stack) {
    registrations.emplace_back(std::span(stacks_ + stack * stack_bytes_, stack_bytes_));
  }
  if (!launch.table.has_barriers && !launch.table.has_sub_group_operations) return runAlone(groups);
  for (uint64_t number = groups.begin; number < groups.end; ++number) {
    startGroup(number);
    runTogether();
    finishGroup();
  }
}

void Worker::startGroup(uint64_t number) {
  group = number;
  order.startGroup(number);
  const WorkItemIds ids = idsOf(launch.launch, number, 0);
  item_count_ = 1;
  for (int d = 0; d < 3; ++d) {
    first_.group_id[d] = ids.group[d];
    first_.global_id[d] = ids.global[d];
    first_.local_size[d] = localSize(launch.launch, d, ids.group[d]);
    item_count_ *= first_.local_size[d];
  }
  next_local_id_ = {};
  // Uninitialised memory reads as zero, so that a run can be repeated.
  std::memset(scratch_.local_arguments, 0, stacks_offset_);
  for (LocalMemory& local : local_memory_) {
    if (objects_[local.object].about->kind != protocol::ObjectKind::Collective) std::ranges::fill(local.poison, 0xff);
  }
}

// In the order of their lanes.
void Worker::startItem(CheckedItem& item, uint32_t lane) {
  for (int d = 0; d < 3; ++d) {
    item.item.local_id[d] = next_local_id_[d];
    item.item.global_id[d] = first_.global_id[d] + next_local_id_[d];
    item.item.group_id[d] = first_.group_id[d];
    item.item.local_size[d] = first_.local_size[d];
  }
  for (int d = 0; d < 3 && ++next_local_id_[d] == first_.local_size[d]; ++d) next_local_id_[d] = 0;
  item.order = {.lane = lane};
  item.state = State::Runnable;
}

void Worker::runAlone(scheduler::Range groups) {
  CheckedItem& item = items_.front();
  auto runAll = [&] {
    for (uint64_t number = groups.begin; number < groups.end; ++number) {
      startGroup(number);
      for (uint32_t lane = 0; lane < item_count_; ++lane) {
        startItem(item, lane);
        entry_(&item);
      }
      if (!order.pendingCopies().empty()) item.offload([&] { finishGroup(); });
    }
  };
  item.fiber.start({stacks_, stack_bytes_}, [](void* body) { (*static_cast<decltype(runAll)*>(body))(); }, &runAll);
  resume(item);
}

void Worker::runTogether() {
  const auto main = [](void* argument) {
    auto& item = *static_cast<CheckedItem*>(argument);
    item.worker->entry_(&item);
    item.worker->leave(item, State::Finished);
  };
  const uint32_t batch = launch.table.has_sub_group_operations ? launch.execution.kernel.sub_group_size : item_count_;
  bool is_first_turn = true;
  do {
    for (uint32_t first = 0; first < item_count_; first += batch) {
      const std::span lanes = std::span(items_).subspan(first, std::min(batch, item_count_ - first));
      // Only now, since without barriers the sub-groups take turns on the same stacks.
      for (uint32_t lane = first; is_first_turn && lane < first + lanes.size(); ++lane) {
        CheckedItem& item = items_[lane];
        startItem(item, lane);
        item.fiber.start({reinterpret_cast<std::byte*>(const_cast<plumb_u8*>(item.item.stack_begin)), stack_bytes_},
                         main, &item);
      }
      batch_end_ = lanes.data() + lanes.size();
      do {
        const auto runnable = std::ranges::find(lanes, State::Runnable, &CheckedItem::state);
        if (runnable != lanes.end()) resume(*runnable);
      } while (launch.table.has_sub_group_operations && completeSubGroupOperation(lanes));
    }
    is_first_turn = false;
  } while (passBarrier());
}

void Worker::resume(CheckedItem& item) {
  item.fiber.resume();
  while (CheckedItem* sender = std::exchange(errand_of_, nullptr)) {
    errand_(errand_argument_);
    sender->fiber.resume();
  }
}

void Worker::leave(CheckedItem& item, State reason) {
  item.state = reason;
  for (CheckedItem* next = &item + 1; next != batch_end_; ++next) {
    if (next->state == State::Runnable) return item.fiber.passTo(next->fiber);
  }
  item.fiber.suspend();
}

// As kernel-lib/abi/work_item.h says. False if nobody waits for one.
bool Worker::completeSubGroupOperation(std::span<CheckedItem> lanes) {
  uint32_t lowest = UINT32_MAX;
  uint64_t active = 0;
  std::array<uint32_t, 64> values{};
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes[lane].state != State::AtSubGroupOperation || lanes[lane].site > lowest) continue;
    if (std::exchange(lowest, lanes[lane].site) != lanes[lane].site) active = 0;
    active |= uint64_t{1} << lane;
  }
  if (active == 0) return false;
  if (lanes[std::countr_zero(active)].sub_group_site != 0) meetInSubGroup(lanes, active);

  uint32_t ballot = 0;
  for (uint64_t rest = active; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    values[lane] = lanes[lane].value;
    if (values[lane] != 0) ballot |= uint64_t{1} << lane;
  }
  for (; active != 0; active &= active - 1) {
    CheckedItem& item = lanes[std::countr_zero(active)];
    item.value =
        item.operation == kPlumbSubGroupShuffle ? values[item.source % launch.execution.kernel.sub_group_size] : ballot;
    item.sub_group_site = 0;
    item.state = State::Runnable;
  }
  return true;
}

void Worker::meetInSubGroup(std::span<CheckedItem> lanes, uint64_t active) {
  const CheckedItem& leader = lanes[std::countr_zero(active)];
  const uint32_t site = leader.sub_group_site - 1;
  if (static_cast<size_t>(std::popcount(active)) != lanes.size()) {
    raise({FindingKind::BarrierDivergence, site}, [&] {
      std::vector<Party> parties{{site}};
      for (size_t lane = 0; lane < lanes.size(); ++lane) {
        addTo(parties, (active >> lane & 1) != 0 ? std::optional(site) : std::nullopt, lanes[lane].order.lane);
      }
      return launch.wording.divergence(group, parties, "sub-group");
    });
  }
  for (CheckedItem& item : lanes) order.passOn(item.order);
  order.passSubGroupBarrier(leader.order.lane / launch.execution.kernel.sub_group_size, leader.sub_group_fences,
                            launch.table.sites[site].reaches_other_groups);
}

// False when nobody was waiting.
bool Worker::passBarrier() {
  const std::span items = std::span(items_).first(item_count_);
  const auto leader = std::ranges::find(items, State::AtBarrier, &CheckedItem::state);
  if (leader == items.end()) return false;
  uint32_t fences = leader->group_fences;
  if (!std::ranges::all_of(items, [&](const CheckedItem& item) {
        return item.state == State::AtBarrier && item.group_site == leader->group_site &&
               item.group_iteration == leader->group_iteration;
      })) {
    reportDivergence();
    fences = kPlumbLocalFence | kPlumbGlobalFence;
  }
  checkNewCopies();
  for (CheckedItem& item : items) {
    order.passOn(item.order);
    item.order.copies = 0;
    if (item.state == State::AtBarrier) item.state = State::Runnable;
  }
  order.passBarrier(fences, launch.table.sites[leader->group_site].reaches_other_groups);
  return true;
}

void Worker::reportDivergence() {
  const std::span items = std::span(items_).first(item_count_);
  // Those that skipped a barrier wait at a later one, so the first in the code is to blame.
  const auto position = [&](uint32_t site) {
    const std::vector<protocol::CodePlace>& chain = launch.table.sites[site].chain;
    return chain.empty() ? std::pair(0U, 0U) : std::pair(chain.back().line, chain.back().column);
  };
  const CheckedItem* blamed = nullptr;
  for (const CheckedItem& item : items) {
    if (item.state != State::AtBarrier) continue;
    if (blamed == nullptr || position(item.group_site) < position(blamed->group_site)) blamed = &item;
  }
  raise({FindingKind::BarrierDivergence, blamed->group_site}, [&] {
    std::vector<Party> parties{{blamed->group_site, blamed->group_iteration}};
    for (const CheckedItem& item : items) {
      if (item.state == State::AtBarrier) {
        addTo(parties, item.group_site, item.order.lane, item.group_iteration);
      } else {
        addTo(parties, std::nullopt, item.order.lane);
      }
    }
    return launch.wording.divergence(group, parties, "group");
  });
}

void Worker::checkNewCopies() {
  for (const GroupOrder::Copy& copy : order.newCopies()) {
    if (copy.lanes.size() == item_count_) continue;
    raise({FindingKind::BarrierDivergence, copy.site}, [&] {
      std::vector<Party> parties{{copy.site}};
      for (uint32_t lane = 0; lane < item_count_; ++lane) {
        const bool took_part = std::ranges::find(copy.lanes, lane) != copy.lanes.end();
        addTo(parties, took_part ? std::optional(copy.site) : std::nullopt, lane);
      }
      return launch.wording.divergence(group, parties, "group");
    });
  }
}

void Worker::finishGroup() {
  checkNewCopies();
  for (const GroupOrder::Copy& copy : order.pendingCopies()) {
    raise({FindingKind::Race, copy.site},
          [&] { return launch.wording.unawaitedCopy(copy.site, idsOf(launch.launch, group, copy.lanes.front())); });
  }
}

}  // namespace plumbcl::runtime
