// Runs a launch in one of the other orders that the specification allows. Seed 0 is the usual order and seed 1 its
// reverse. Later seeds take turns: groups that start in order and overlap, as on a GPU; groups that start in any order
// and overlap; and one group at a time in any order. Work-items change places after atomic operations.
#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/launch/execution.h"
#include "runtime/reference/work_group.h"

namespace plumbcl::runtime {
namespace {

using State = WorkItem::State;

// Of the groups that overlap.
constexpr uint64_t kItemsAtOnce = 1024;

struct Habit {
  explicit Habit(uint32_t seed)
      : reverses(seed == 1),
        shuffles_items(seed > 1),
        shuffles_groups(seed > 1 && seed % 3 != 2),
        overlaps(seed > 1 && seed % 3 != 1) {}

  bool reverses;
  bool shuffles_items;
  bool shuffles_groups;
  bool overlaps;
};

class Shuffler {
 public:
  Shuffler(const Execution& execution, scheduler::Arena& arena)
      : habit_(execution.launch.seed), random_(execution.launch.seed), to_start_(execution.groupCount()) {
    std::iota(to_start_.begin(), to_start_.end(), uint64_t{0});
    if (!habit_.reverses) std::ranges::reverse(to_start_);
    if (habit_.shuffles_groups) std::ranges::shuffle(to_start_, random_);

    const uint64_t at_once = habit_.overlaps ? std::max<uint64_t>(kItemsAtOnce / execution.groupSize(), 2) : 1;
    while (slots_.size() < std::min(at_once, execution.groupCount())) slots_.emplace_back(execution);
    const uint64_t bytes = slots_.front().group.bytes();
    ScratchLayout all;
    all.add(bytes, slots_.size());
    std::byte* memory = arena.reserve(all.bytes());
    for (Slot& slot : slots_) slot.group.place(std::exchange(memory, memory + bytes));
  }

  void run() {
    for (Slot& slot : slots_) release(slot);
    while (!ready_.empty()) {
      if (habit_.shuffles_items) std::swap(ready_.front(), ready_[random_() % ready_.size()]);
      const auto [slot, item] = ready_.front();
      ready_.pop_front();
      // One that always gave way could lose every compare-and-exchange, and one that never did could spin for ever.
      const unsigned patience = habit_.overlaps ? 2 : 1024;
      do slot->group.advance(*item);
      while (item->state == State::Runnable && random_() % patience != 0);

      if (item->state == State::Runnable) {
        ready_.emplace_back(slot, item);
      } else if (--slot->ready == 0) {
        release(*slot);
      }
    }
  }

 private:
  struct Slot {
    explicit Slot(const Execution& execution) : group(execution, /*yields=*/true) {}

    WorkGroup group;
    size_t ready = 0;
  };

  // All its work-items wait or have finished. Lets some go on, or starts the next group.
  void release(Slot& slot) {
    WorkGroup& group = slot.group;
    bool any = false;
    for (size_t i = 0; i < group.subGroupCount(); ++i) any |= group.completeSubGroupOperation(group.subGroup(i));
    if (!any && !group.passBarrier()) {
      if (to_start_.empty()) return;
      group.createWorkItems(to_start_.back());
      to_start_.pop_back();
    }
    for (WorkItem& item : group.items()) {
      if (item.state != State::New && item.state != State::Runnable) continue;
      ready_.emplace_back(&slot, &item);
      ++slot.ready;
    }
    if (habit_.reverses) std::reverse(ready_.end() - slot.ready, ready_.end());
  }

  Habit habit_;
  std::mt19937_64 random_;
  // The last is the next.
  std::vector<uint64_t> to_start_;
  std::deque<Slot> slots_;
  std::deque<std::pair<Slot*, WorkItem*>> ready_;
};

}  // namespace

void runShuffled(const Execution& execution) {
  const scheduler::Split whole{.count = 1, .pace = &execution.pace};
  scheduler::parallelFor(whole, [&](scheduler::Range, scheduler::Arena& arena) { Shuffler(execution, arena).run(); });
}

}  // namespace plumbcl::runtime
