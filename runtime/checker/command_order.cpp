#include "runtime/checker/command_order.h"

#include <algorithm>
#include <ranges>

namespace plumbcl::runtime {

void CommandOrder::add(const std::shared_ptr<WatchedCommand>& command, const std::shared_ptr<scheduler::Task>& task,
                       std::span<const std::shared_ptr<scheduler::Task>> waits, scheduler::Ordering ordering) {
  command->task_ = task;
  command->address_ = task.get();
  command->ordering_ = ordering;
  std::vector<const scheduler::Task*>& gates = command->gates_;
  for (const std::shared_ptr<scheduler::Task>& wait : waits) {
    if (unset_events_.contains(wait.get())) gates.push_back(wait.get());
    if (std::shared_ptr<WatchedCommand> earlier = find(*wait)) command->prerequisites_.push_back(std::move(earlier));
  }
  for (const std::shared_ptr<WatchedCommand>& earlier : std::views::reverse(pending_)) {
    const scheduler::Ordering other = earlier->ordering_;
    if (earlier->queue != command->queue || !(ordering.after_earlier || other.before_later)) continue;
    command->prerequisites_.push_back(earlier);
    // That one implies the rest.
    if (!ordering.after_earlier || other.after_earlier) break;
  }
  for (const std::shared_ptr<WatchedCommand>& earlier : command->prerequisites_) {
    gates.insert(gates.end(), earlier->gates_.begin(), earlier->gates_.end());
  }
  std::ranges::sort(gates);
  gates.erase(std::unique(gates.begin(), gates.end()), gates.end());
  pending_.push_back(command);
}

std::shared_ptr<WatchedCommand> CommandOrder::takeExcess() {
  if (pending_.size() <= kMaxPending) return nullptr;
  std::shared_ptr<WatchedCommand> oldest = std::move(pending_.front());
  pending_.pop_front();
  oldest->prerequisites_.clear();
  return oldest;
}

void CommandOrder::setUserEvent(const scheduler::Task& event,
                                const std::function<void(const std::shared_ptr<WatchedCommand>&)>& place) {
  if (unset_events_.erase(&event) == 0) return;
  for (const std::shared_ptr<WatchedCommand>& command : pending_) {
    if (std::erase(command->gates_, &event) != 0 && command->isPlaced()) place(command);
  }
}

std::shared_ptr<WatchedCommand> CommandOrder::find(const scheduler::Task& task) const {
  const auto found =
      std::find_if(pending_.rbegin(), pending_.rend(), [&](const auto& command) { return command->address_ == &task; });
  return found == pending_.rend() ? nullptr : *found;
}

// Of the marked commands, directly or not. A prerequisite is always older, so one pass does it.
void CommandOrder::markPrerequisites() {
  for (const std::shared_ptr<WatchedCommand>& command : std::views::reverse(pending_)) {
    if (command->mark_ != mark_) continue;
    for (const std::shared_ptr<WatchedCommand>& earlier : command->prerequisites_) earlier->mark_ = mark_;
  }
}

WatchedCommands CommandOrder::unorderedWith(WatchedCommand& command) {
  command.mark_ = ++mark_;
  markPrerequisites();
  WatchedCommands unordered;
  for (const std::shared_ptr<WatchedCommand>& other : pending_) {
    if (other->mark_ != mark_ && other->isPlaced()) unordered.push_back(other);
  }
  return unordered;
}

WatchedCommands CommandOrder::retire(const WatchedCommands& ended) {
  ++mark_;
  for (const std::shared_ptr<WatchedCommand>& command : ended) command->mark_ = mark_;
  markPrerequisites();
  WatchedCommands retired;
  for (const std::shared_ptr<WatchedCommand>& command : pending_) {
    if (command->mark_ != mark_) continue;
    command->prerequisites_.clear();
    retired.push_back(command);
  }
  std::erase_if(pending_, [&](const auto& command) { return command->mark_ == mark_; });
  return retired;
}

}  // namespace plumbcl::runtime
