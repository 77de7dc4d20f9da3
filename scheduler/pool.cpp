#include "scheduler/pool.h"

#include <mutex>
#include <optional>
#include <utility>

#include "scheduler/mutex.h"
#include "scheduler/task.h"
#include "scheduler/thread.h"

namespace plumbcl::scheduler {
namespace {

using namespace std::chrono_literals;

// How long a ready task is left for the thread that submitted it.
constexpr auto kGrace = 5us;
constexpr auto kWorkerSpin = 100us;
constexpr auto kWaiterSpin = 200us;
constexpr auto kSeatlessWaiterSpin = 5us;
// The napping worker goes to sleep after this many naps with nothing submitted.
constexpr unsigned kIdleNaps = 8;
// How far into the ready list a waiter looks for something of its own.
constexpr unsigned kWaiterLookahead = 8;

struct Place {
  Pool* pool = nullptr;
  Seat* seat = nullptr;
};
thread_local Place current;

bool isFitToWork() { return !current.seat && freeStackBytes() >= Pool::kWaiterStackBytes; }

// Guarded by graph_mutex.
Pool* newest_pool = nullptr;

// The time for which this thread computes in a seat that it has taken.
class Sitting {
 public:
  Sitting(Pool& pool, Seat& seat) { current = {&pool, &seat}; }
  Sitting(const Sitting&) = delete;
  Sitting& operator=(const Sitting&) = delete;
  ~Sitting() { std::exchange(current, {}).seat->leave(); }
};

}  // namespace

Pool::Pool(std::vector<Cpus> places, Waiters waiters)
    : crew_(std::move(places), [this](Seat& seat) { serve(seat); }), waiters_(waiters) {}

Pool& Pool::create(std::vector<Cpus> places, Waiters waiters) {
  auto* pool = new Pool(std::move(places), waiters);
  const std::lock_guard lock(graph_mutex);
  pool->older_ = std::exchange(newest_pool, pool);
  return *pool;
}

void Pool::hurry() {
  if (offersWork()) crew_.rouseOne();
}

void Pool::hurryAll() {
  const std::lock_guard lock(graph_mutex);
  for (Pool* pool = newest_pool; pool; pool = pool->older_) pool->hurry();
}

uint64_t Pool::countSubmission() {
  const uint64_t count = submissions_.load(std::memory_order_relaxed) + 1;
  submissions_.store(count, std::memory_order_relaxed);
  return count;
}

void Pool::addReady(Task& task) {
  task.advance(Task::kReady);
  task.next_ = nullptr;
  *std::exchange(ready_end_, &task.next_) = &task;
}

void Pool::announceReady() {
  const uint64_t oldest = ready_ ? ready_->sequence_ : 0;
  if (oldest_ready_.load(std::memory_order_relaxed) != oldest) oldest_ready_ = oldest;
}

Task* Pool::takeReady(const Task* goal) {
  Task** link = &ready_;
  for (unsigned looked = 0; *link && looked < kWaiterLookahead; ++looked, link = &(*link)->next_) {
    Task& task = **link;
    if (goal && (task.traits_.needs_worker_stack || !(goal->follows(task) || goal->directlyNeeds(task)))) continue;
    *link = task.next_;
    if (!task.next_) ready_end_ = link;
    return &task;
  }
  return nullptr;
}

bool Pool::runReady(Seat& seat, const Task* goal) {
  if (oldest_ready_ == 0) return false;
  Task::Farewell farewell;
  std::unique_lock lock(graph_mutex);
  for (bool ran = false;; ran = true) {
    Task* task = seat.task = takeReady(goal);
    if (task) task->advance(Task::kRunning);
    announceReady();
    lock.unlock();
    farewell.deliver();
    if (!task) return ran;

    hurry();
    const int outcome = task->execute();
    lock.lock();
    farewell = task->finish(outcome, this);
  }
}

Seat* Pool::seatWantingHelp() const {
  if (open_jobs_ == 0) return nullptr;
  for (const auto& seat : crew_.seats()) {
    if (seat->job.wantsHelp()) return seat.get();
  }
  return nullptr;
}

bool Pool::joinJob(Seat& seat, const Task* goal) {
  Seat* owner = seatWantingHelp();
  if (!owner || !owner->job.tryJoin()) return false;
  Job& job = owner->job;
  const bool may_help = !goal || (goal->follows(*owner->task) && !owner->task->traits_.needs_worker_stack);
  if (may_help) {
    if (job.provedLong()) crew_.rouseAll();
    if (oldest_ready_ != 0 || open_jobs_ > 1) crew_.rouseOne();
    const DefaultFloatMode float_mode;
    job.work(seat.index, seat.arena);
    if (job.close()) --open_jobs_;
  }
  job.leave();
  return may_help;
}

void Pool::spread(Seat& seat, const Split& split, RangeBody body) {
  Job& job = seat.job;
  ++open_jobs_;
  if (job.open(split, body)) {
    crew_.rouseAll();
  } else {
    crew_.watch();
  }
  job.runAsOwner(seat.index, seat.arena);
  if (job.close()) --open_jobs_;
  job.finish();
}

Seat* Pool::borrowSeat() { return waiters_ == Waiters::Work && isFitToWork() ? crew_.borrowSeat() : nullptr; }

bool Pool::tryRunAtOnce(Task& task, std::unique_lock<GlobalMutex>& lock) {
  // An instant task goes ahead without a seat, so that a long kernel does not hold up other queues' small transfers.
  Seat* seat = borrowSeat();
  if (!seat && !(task.traits_.instant && isFitToWork())) return false;
  std::optional<Sitting> sitting;
  if (seat) {
    sitting.emplace(*this, *seat);
    seat->task = &task;
  } else {
    task.next_ = std::exchange(standing_, &task);
  }
  task.advance(Task::kReady);
  task.advance(Task::kRunning);
  lock.unlock();
  const int outcome = task.execute();

  lock.lock();
  if (seat) {
    seat->task = nullptr;
  } else {
    Task** link = &standing_;
    while (*link != &task) link = &(*link)->next_;
    *link = task.next_;
  }
  Task::Farewell farewell = task.finish(outcome, nullptr);
  lock.unlock();
  farewell.deliver();
  sitting.reset();
  if (offersWork()) crew_.watch();
  return true;
}

void Pool::workTowards(const Task& goal) {
  if (Seat* seat = borrowSeat()) {
    const Sitting sitting(*this, *seat);
    for (Spin spin(kWaiterSpin); !goal.finished();) {
      const uint64_t oldest = oldest_ready_;
      const Seat* wanting_help = seatWantingHelp();
      if (runReady(*seat, &goal) || joinJob(*seat, &goal)) {
        spin.restart();
        continue;
      }
      // Work that is still there is not this thread's to do, and a worker could use the seat.
      if (oldest != 0 && oldest == oldest_ready_) break;
      if (wanting_help && wanting_help->job.wantsHelp()) break;
      if (!spin.again()) break;
    }
  }
  if (goal.finished()) {
    if (offersWork()) crew_.watch();
    return;
  }
  hurry();
  for (Spin spin(kSeatlessWaiterSpin); !goal.finished() && spin.again();) {
  }
}

bool Pool::hasNeglectedWork() const {
  if (seatWantingHelp()) return true;
  const uint64_t oldest = oldest_ready_;
  if (oldest == 0) return false;
  for (Spin spin(kGrace); open_jobs_.load(std::memory_order_relaxed) == 0 && spin.again();) {
  }
  return oldest_ready_ == oldest || seatWantingHelp();
}

void Pool::search(Seat& seat, bool keep_looking) {
  Spin spin(kWorkerSpin);
  do {
    if (seat.taken || !hasNeglectedWork() || !seat.tryTake()) continue;
    const Sitting sitting(*this, seat);
    while (joinJob(seat, nullptr) || runReady(seat, nullptr)) {
    }
    keep_looking = true;
    spin.restart();
  } while (keep_looking && crew_.maySpin(seat) && spin.again());
}

void Pool::serve(Seat& seat) {
  uint64_t submissions = 0;
  unsigned idle_naps = 0;
  for (bool roused = true;;) {
    search(seat, roused);

    const uint64_t latest = submissions_.load(std::memory_order_relaxed);
    idle_naps = std::exchange(submissions, latest) == latest ? idle_naps + 1 : 0;
    // Naps would only interrupt a waiter that is busy with one long task in this seat.
    const bool expects_more = idle_naps < (seat.taken ? 1 : kIdleNaps);
    if (expects_more && crew_.isTopmostUp(seat)) {
      roused = Crew::nap(seat, [this] { return seatWantingHelp() != nullptr; });
    } else {
      crew_.sleep(seat, [this] { return offersWork(); });
      roused = true;
    }
  }
}

void Pool::forgetThreads() {
  std::vector<Task*> lost;
  for (Pool* pool = newest_pool; pool; pool = pool->older_) {
    for (const auto& seat : pool->crew_.seats()) {
      if (seat->task && seat.get() != current.seat) lost.push_back(seat->task);
    }
    for (Task* task = std::exchange(pool->standing_, nullptr); task; task = task->next_) lost.push_back(task);
    pool->crew_.forgetThreads(current.seat);
    pool->open_jobs_ = 0;
  }
  // Their threads may have been half-way through disposing of them, so they are kept for ever.
  static auto* const kept = new std::vector<Task::Farewell>;
  const std::lock_guard lock(graph_mutex);
  for (Task* task : lost) {
    kept->push_back(task->finish(Task::kLostInFork, task->pool_));
    task->pool_->announceReady();
  }
}

void parallelFor(const Split& split, RangeBody body) {
  if (split.count == 0) return;
  const auto [pool, seat] = current;
  const auto runAlone = [&](Arena& arena) {
    if (split.order == Order::Any) return body({0, split.count}, arena);
    for (uint64_t unit = 0; unit < split.count; ++unit) body({unit, unit + 1}, arena);
  };

  if (!seat) {
    const DefaultFloatMode float_mode;
    Arena arena;
    runAlone(arena);
  } else if (split.alone || pool->crew_.seats().size() == 1 ||
             split.count <= (split.order == Order::Any ? split.granule : 1)) {
    runAlone(seat->arena);
  } else {
    pool->spread(*seat, split, body);
  }
}

}  // namespace plumbcl::scheduler
