#include "scheduler/task.h"

#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include "scheduler/mutex.h"
#include "scheduler/pool.h"
#include "scheduler/thread.h"

namespace plumbcl::scheduler {

GlobalMutex graph_mutex(
    [] {
      forgetNotifierThread();
      Pool::forgetThreads();
    },
    Pool::hurryAll);

namespace {

std::atomic<uint64_t> streams_made{0};
thread_local Task* being_disposed = nullptr;

// Past this, they go to the notifier. A callback that enqueues the next step of a loop, and finds it complete already,
// would otherwise recurse for as long as the loop lasts.
constexpr unsigned kMaxNestedNotifications = 4;
thread_local unsigned nested_notifications = 0;

}  // namespace

void StreamLink::insertBefore(StreamLink& other) {
  earlier = other.earlier;
  later = &other;
  earlier->later = later->earlier = this;
}

void StreamLink::unlink() {
  earlier->later = later;
  later->earlier = earlier;
  earlier = later = this;
}

Task::State Task::settledState() const {
  while (disposing_.load(std::memory_order_acquire) && !finished() && being_disposed != this) std::this_thread::yield();
  return state();
}

Task* Task::beingDisposed() { return being_disposed; }

bool Task::finishByHand(int outcome) {
  {
    const std::lock_guard lock(graph_mutex);
    if (finished()) return false;
    finish(outcome, nullptr);
  }
  if (has_sleepers_) wakeAll(state_);
  letNotificationsFinish();
  return true;
}

void Task::wait() {
  GlobalMutex::resumeAfterFork();
  if (pool_ && !finished()) pool_->workTowards(*this);
  if (!finished()) {
    has_sleepers_ = true;
    for (State seen = state(); seen != kFinished; seen = state()) sleepWhile(state_, seen);
  }
  letNotificationsFinish();
}

void Task::hurry() const {
  GlobalMutex::resumeAfterFork();
  if (pool_ && !finished()) pool_->hurry();
}

void Task::whenReached(State state, std::function<void()> notify) {
  if (this->state() >= state && nested_notifications < kMaxNestedNotifications) {
    ++nested_notifications;
    notify();
    --nested_notifications;
    return;
  }
  if (!startNotifier()) throw std::runtime_error("the system refuses to start a thread for callbacks");
  Notifications entry;
  entry.push_back(std::move(notify));
  const std::lock_guard lock(graph_mutex);
  if (this->state() >= state) return post(entry);
  if (!notifications_) notifications_ = std::make_unique<decltype(notifications_)::element_type>();
  Notifications& waiting = (*notifications_)[state];
  waiting.splice(waiting.end(), entry);
}

void Task::dependOn(Task& prerequisite) {
  Edge& edge = unfinished_prerequisites_ == 0 ? first_edge_ : more_edges_[unfinished_prerequisites_ - 1];
  ++unfinished_prerequisites_;
  edge.dependent = this;
  *std::exchange(prerequisite.dependents_end_, &edge.next) = &edge;
}

// All at once and only once, so that the tasks submitted afterwards are spared however slowly the doomed ones drain.
void Task::doomDependents() {
  next_ = nullptr;
  for (Task* unvisited = this; unvisited;) {
    const Task* task = std::exchange(unvisited, unvisited->next_);
    for (const Edge* edge = task->dependents_; edge; edge = edge->next) {
      Task& dependent = *edge->dependent;
      if (dependent.outcome() != 0) continue;
      dependent.outcome_ = kDependencyFailed;
      dependent.next_ = std::exchange(unvisited, &dependent);
    }
  }
}

void Task::advance(State state) {
  if (traits_.timed) times_[state] = nanoseconds();
  if (notifications_) {
    for (uint32_t passed = kBlocked; passed <= state; ++passed) post((*notifications_)[passed]);
  }
  // Only the last step must be ordered against `has_sleepers_`.
  if (state == kFinished) {
    state_ = state;
  } else {
    state_.store(state, std::memory_order_release);
  }
}

Task::Farewell Task::finish(int outcome, const Pool* running_pool) {
  if (outcome != 0 && this->outcome() == 0) {
    outcome_ = outcome;
    doomDependents();
  }
  unlink();
  advance(kFinished);
  for (const Edge* edge = std::exchange(dependents_, nullptr); edge; edge = edge->next) {
    Task& dependent = *edge->dependent;
    if (--dependent.unfinished_prerequisites_ > 0) continue;
    dependent.pool_->addReady(dependent);
    if (dependent.pool_ != running_pool) {
      dependent.pool_->announceReady();
      dependent.pool_->hurry();
    }
  }
  return {std::move(self_)};
}

int Task::execute() {
  int result = outcome();
  if (result == 0) {
    const DefaultFloatMode float_mode;
    result = run();
  }
  disposing_.store(true, std::memory_order_release);
  Task* const outer = std::exchange(being_disposed, this);
  dispose();
  being_disposed = outer;
  return result;
}

void Task::Farewell::deliver() {
  if (task && task->has_sleepers_) wakeAll(task->state_);
  task.reset();
}

bool Task::follows(const Task& other) const {
  return this == &other || (after_earlier_ && stream_ == other.stream_ && sequence_ > other.sequence_);
}

bool Task::directlyNeeds(const Task& other) const { return other.dependents_ && other.dependents_->dependent == this; }

Stream::Stream(Pool& pool) : pool_(pool), id_(++streams_made) {}

Stream::~Stream() {
  const std::lock_guard lock(graph_mutex);
  unfinished_.unlink();
}

// The unfinished tasks of this stream that a new one must wait for, less those that the others imply.
template <typename Visit>
void Stream::forEachPredecessor(Ordering ordering, const Visit& visit) {
  if (!ordering.after_earlier) {
    if (barrier_ && !barrier_->finished()) visit(*barrier_);
    return;
  }
  for (StreamLink* link = unfinished_.earlier; link != &unfinished_; link = link->earlier) {
    Task& earlier = *static_cast<Task*>(link);
    visit(earlier);
    if (earlier.after_earlier_) return;
  }
}

void Stream::submit(std::shared_ptr<Task> submitted, std::span<const std::shared_ptr<Task>> prerequisites,
                    Ordering ordering, bool about_to_wait) {
  GlobalMutex::resumeAfterFork();
  Task& task = *submitted;
  task.pool_ = &pool_;
  task.stream_ = id_;
  task.after_earlier_ = ordering.after_earlier;
  if (task.timed()) task.times_[Task::kBlocked] = nanoseconds();

  std::unique_lock lock(graph_mutex);
  size_t edges = prerequisites.size();
  forEachPredecessor(ordering, [&](Task&) { ++edges; });
  // The last step that can throw.
  if (edges > 1) task.more_edges_.resize(edges - 1);

  for (const std::shared_ptr<Task>& prerequisite : prerequisites) {
    if (prerequisite->outcome() != 0) task.outcome_ = Task::kDependencyFailed;
    if (!prerequisite->finished()) task.dependOn(*prerequisite);
  }
  forEachPredecessor(ordering, [&](Task& earlier) { task.dependOn(earlier); });
  task.sequence_ = pool_.countSubmission();
  task.insertBefore(unfinished_);
  if (ordering.before_later) barrier_ = submitted;
  task.self_ = std::move(submitted);
  if (task.unfinished_prerequisites_ > 0) return;

  const bool runs_here = (about_to_wait || task.traits_.instant) && !task.traits_.needs_worker_stack;
  if (runs_here && pool_.tryRunAtOnce(task, lock)) return;
  pool_.addReady(task);
  pool_.announceReady();
  lock.unlock();
  if (!about_to_wait) pool_.watch();
}

void Stream::flush() {
  GlobalMutex::resumeAfterFork();
  pool_.hurry();
}

bool Stream::idle() const {
  const std::lock_guard lock(graph_mutex);
  return unfinished_.earlier == &unfinished_;
}

void Stream::finish() {
  std::shared_ptr<Task> last;
  bool idle = false;
  {
    const std::lock_guard lock(graph_mutex);
    idle = unfinished_.earlier == &unfinished_;
    if (!idle) {
      Task& newest = *static_cast<Task*>(unfinished_.earlier);
      if (newest.after_earlier_ || unfinished_.later == unfinished_.earlier) last = newest.self_;
    }
  }
  if (idle) return letNotificationsFinish();
  if (!last) {
    last = std::make_shared<Task>();
    submit(last, {}, {.after_earlier = true}, true);
  }
  last->wait();
}

}  // namespace plumbcl::scheduler
