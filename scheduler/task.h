// The graph of tasks, and the streams through which tasks enter it.
//
// One lock guards the whole graph. It is held for a few pointer moves per task and never while one runs. Nothing here
// recurses, and tasks do not own one another, so a chain may be of any length.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scheduler/notifier.h"

namespace plumbcl::scheduler {

class GlobalMutex;
class Pool;

extern GlobalMutex graph_mutex;

// A ring of a stream's unfinished tasks, oldest first. The stream is on it too, for as long as it lives.
struct StreamLink {
  StreamLink* earlier = this;
  StreamLink* later = this;

  void insertBefore(StreamLink& other);
  void unlink();
};

class Task : StreamLink {
 public:
  enum State : uint32_t { kBlocked, kReady, kRunning, kFinished };

  // An outcome is 0 for success, negative for the task's own failure, or one of these.
  static constexpr int kDependencyFailed = 1;
  static constexpr int kLostInFork = 2;

  struct Traits {
    bool timed = false;
    bool needs_worker_stack = false;
    // Sure to end sooner than it could be handed to another thread, so whoever submits it runs it if it is ready.
    bool instant = false;
  };

  // A task that enters no stream is finished by hand.
  Task() = default;
  explicit Task(Traits traits) : traits_(traits) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  State state() const { return static_cast<State>(state_.load()); }
  // The same, but it waits out a dispose(), so that whoever has seen an effect of that also sees the task finished.
  State settledState() const;
  bool finished() const { return state() == kFinished; }
  // A failure shows as soon as it is certain, which may be before the task has finished.
  int outcome() const { return outcome_.load(); }
  bool timed() const { return traits_.timed; }
  // When a timed task that succeeded reached a state, by nanoseconds().
  uint64_t timeOf(State state) const { return times_[state]; }

  // False if it had finished already.
  bool finishByHand(int outcome);

  // The caller runs this task, and those that it is sure to need, if its stack allows and a seat is free.
  void wait();
  // For callers that poll: has the task's pool look for work now.
  void hurry() const;

  // Calls `notify` once the task has reached the state: on this thread if it has already, else on the notifier's.
  void whenReached(State state, std::function<void()> notify);

  // The task whose dispose() this thread is in, or null.
  static Task* beingDisposed();

 protected:
  // Returns the outcome.
  virtual int run() noexcept { return 0; }
  // Lets go of whatever run() needs, whether or not it was called. Nobody sees the task finished before this returns.
  virtual void dispose() noexcept {}

 private:
  friend class Pool;
  friend class Stream;

  // It is stored in the dependent, and listed by the task that it waits for.
  struct Edge {
    Task* dependent = nullptr;
    Edge* next = nullptr;
  };

  // Wakes those who wait for a finished task, and drops the graph's reference. Both are done outside the lock.
  struct Farewell {
    std::shared_ptr<Task> task;
    void deliver();
  };

  // These need the lock.
  void dependOn(Task& prerequisite);
  void doomDependents();
  void advance(State state);
  // Dependents that become ready in `running_pool` are left for the caller to take or announce.
  Farewell finish(int outcome, const Pool* running_pool);
  bool directlyNeeds(const Task& other) const;

  // Runs it unless it is doomed, disposes of it, and returns the outcome.
  int execute();

  // Whether the order of their stream puts `other` before this task, or they are the same.
  bool follows(const Task& other) const;

  std::atomic<uint32_t> state_{kBlocked};
  std::atomic<int> outcome_{0};
  std::atomic<bool> has_sleepers_{false};
  std::atomic<bool> disposing_{false};
  Traits traits_;
  bool after_earlier_ = false;
  uint32_t unfinished_prerequisites_ = 0;
  Pool* pool_ = nullptr;
  uint64_t stream_ = 0;
  uint64_t sequence_ = 0;
  // The graph's reference, from submission until the task has finished.
  std::shared_ptr<Task> self_;

  Edge first_edge_;
  std::vector<Edge> more_edges_;
  Edge* dependents_ = nullptr;
  Edge** dependents_end_ = &dependents_;
  // In the pool's ready list, or in the list of those being doomed; never in both.
  Task* next_ = nullptr;

  // By the state that they wait for; null until there is one.
  std::unique_ptr<std::array<Notifications, kFinished + 1>> notifications_;
  std::array<uint64_t, kFinished + 1> times_{};
};

struct Ordering {
  bool after_earlier = false;
  bool before_later = false;
};

// Tasks that go to one pool, and may be ordered by when they were submitted.
//
// A failure passes to every task that is waiting for the failed one at that moment, directly or not, and to later ones
// that name any of those as a prerequisite. Later tasks that merely follow them in a stream still run.
class Stream {
 public:
  explicit Stream(Pool& pool);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  // Unfinished tasks carry on.
  ~Stream();

  // The task runs soon after it is ready, whether or not anyone waits. `about_to_wait` promises a call of its wait(),
  // and lets this call run it.
  void submit(std::shared_ptr<Task> task, std::span<const std::shared_ptr<Task>> prerequisites, Ordering ordering,
              bool about_to_wait = false);

  // Has the pool look for work now.
  void flush();
  // Waits for every task submitted so far.
  void finish();
  // Whether they have all finished.
  bool idle() const;

 private:
  template <typename Visit>
  void forEachPredecessor(Ordering ordering, const Visit& visit);

  Pool& pool_;
  const uint64_t id_;
  StreamLink unfinished_;
  // The latest task that was submitted `before_later`.
  std::shared_ptr<Task> barrier_;
};

}  // namespace plumbcl::scheduler
