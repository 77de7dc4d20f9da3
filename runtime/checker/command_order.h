// Which commands the application has ordered, however they happen to run.
//
// A command is pending until the application has learnt, from a wait, a status or a callback, that it has ended. What
// is enqueued after that follows it. Among pending commands, only queues and wait lists give order. A command that
// waits for a user event takes its place when the event is set, since the host may learn more until then.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "runtime/checker/call_site.h"
#include "runtime/checker/footprint.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {

class WatchedCommand {
 public:
  cl_command_type type = 0;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  CallSite site = kUnknownCallSite;
  bool is_blocking = false;
  bool has_run = false;
  // Counts up as commands take their places.
  uint64_t place = 0;
  Footprint footprint;

  // The sum of the footprint, until a launch has run and replaces it by what it really used.
  Accesses used;
  bool is_exact = true;
  // The allocations beyond its footprint that a launch turned out to reach.
  ByteSet reached;
  // Commands that it conflicts with if it turns out to use their bytes, and whether they are open mappings.
  std::vector<std::pair<std::shared_ptr<WatchedCommand>, bool>> suspects;

  // "clEnqueueReadBuffer", or "kernel NAME".
  std::string name() const { return footprint.kernel.empty() ? callName(type) : "kernel " + footprint.kernel; }
  bool isInOrder() const { return ordering_.after_earlier; }
  // It waits for no user event.
  bool isPlaced() const { return gates_.empty(); }

 private:
  friend class CommandOrder;

  // Weak, and only so that no other task gets its address.
  std::weak_ptr<scheduler::Task> task_;
  const scheduler::Task* address_ = nullptr;
  scheduler::Ordering ordering_;
  std::vector<std::shared_ptr<WatchedCommand>> prerequisites_;
  // The user events that it waits for, directly or not.
  std::vector<const scheduler::Task*> gates_;
  uint64_t mark_ = 0;
};

using WatchedCommands = std::vector<std::shared_ptr<WatchedCommand>>;

// It has no lock of its own. Commands are returned oldest first.
class CommandOrder {
 public:
  void add(const std::shared_ptr<WatchedCommand>& command, const std::shared_ptr<scheduler::Task>& task,
           std::span<const std::shared_ptr<scheduler::Task>> waits, scheduler::Ordering ordering);
  // The oldest, if so many are pending that it must be taken to have ended. Otherwise null.
  std::shared_ptr<WatchedCommand> takeExcess();

  void addUserEvent(const scheduler::Task& event) { unset_events_.insert(&event); }
  // Calls `place` for each command that waited for nothing else, as it takes its place.
  void setUserEvent(const scheduler::Task& event,
                    const std::function<void(const std::shared_ptr<WatchedCommand>&)>& place);

  const std::deque<std::shared_ptr<WatchedCommand>>& pending() const { return pending_; }
  // Null unless it is pending.
  std::shared_ptr<WatchedCommand> find(const scheduler::Task& task) const;
  // The placed commands that neither are nor precede this one, which has just been placed.
  WatchedCommands unorderedWith(WatchedCommand& command);

  // These have ended, so all that precedes them has too. Returns those that were pending.
  WatchedCommands retire(const WatchedCommands& ended);
  // The same for a command that has only started.
  WatchedCommands retireBefore(const WatchedCommand& started) {
    return retire(WatchedCommands(started.prerequisites_));
  }

 private:
  static constexpr size_t kMaxPending = 512;

  void markPrerequisites();

  std::deque<std::shared_ptr<WatchedCommand>> pending_;
  std::unordered_set<const scheduler::Task*> unset_events_;
  uint64_t mark_ = 0;
};

}  // namespace plumbcl::runtime
