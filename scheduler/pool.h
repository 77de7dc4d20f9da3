// Runs the tasks that are ready, and the ranges that they spread, on a crew of threads.
//
// A thread that submits a task usually waits for it next, and running it there is far cheaper than handing it over.
// So submitting wakes nobody while a worker is napping, and workers take only what has been left lying for a moment.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "scheduler/crew.h"
#include "scheduler/parallel.h"

namespace plumbcl::scheduler {

class GlobalMutex;
class Task;

class Pool {
 public:
  // A waiting thread works only if it has this much stack left.
  static constexpr size_t kWaiterStackBytes = size_t{256} << 10;

  enum class Waiters : uint8_t { Work, OnlyWait };

  // A pool with a worker for each place, which lists the CPUs that it may run on. Threads start when first needed.
  // Pools are never destroyed: their threads outlive exit(), which therefore need not wait for them.
  static Pool& create(std::vector<Cpus> places, Waiters waiters = Waiters::Work);

  // Makes sure of one worker, which is enough for every task to run. False if the system refuses.
  bool start() { return crew_.start(); }

  // Has a worker look now at whatever is waiting, rather than after its nap.
  void hurry();
  static void hurryAll();

  // In the child of a fork. Tasks that other threads were running fail; the others run on new workers.
  static void forgetThreads();

 private:
  friend class Stream;
  friend class Task;
  friend void parallelFor(const Split& split, RangeBody body);

  Pool(std::vector<Cpus> places, Waiters waiters);

  // These need graph_mutex. Workers see the ready list only once it has been announced.
  uint64_t countSubmission();
  void addReady(Task& task);
  void announceReady();
  Task* takeReady(const Task* goal);
  // Runs a task that is ready but not listed on the calling thread, and then has released the lock.
  bool tryRunAtOnce(Task& task, std::unique_lock<GlobalMutex>& lock);

  void watch() { crew_.watch(); }
  bool offersWork() const { return oldest_ready_ != 0 || open_jobs_ != 0; }

  // A worker has no goal and does anything. A waiter does only what its goal needs, since anything else might never
  // end. They return whether there was something to do.
  bool runReady(Seat& seat, const Task* goal);
  bool joinJob(Seat& seat, const Task* goal);
  void spread(Seat& seat, const Split& split, RangeBody body);

  // Null unless the calling thread is fit to work and a seat is free.
  Seat* borrowSeat();
  void workTowards(const Task& goal);
  [[noreturn]] void serve(Seat& seat);
  void search(Seat& seat, bool keep_looking);
  bool hasNeglectedWork() const;
  Seat* seatWantingHelp() const;

  Crew crew_;
  const Waiters waiters_;
  Pool* older_ = nullptr;

  alignas(64) Task* ready_ = nullptr;
  Task** ready_end_ = &ready_;
  // Instant tasks that are running without a seat.
  Task* standing_ = nullptr;
  alignas(64) std::atomic<uint64_t> submissions_{0};

  // What idle workers poll: the sequence number of the first ready task, or 0, and the jobs that admit helpers.
  alignas(64) std::atomic<uint64_t> oldest_ready_{0};
  std::atomic<uint32_t> open_jobs_{0};
};

}  // namespace plumbcl::scheduler
