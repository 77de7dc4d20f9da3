// A pool's threads: who may compute, and who is awake.
//
// There is a seat for each worker, and only a seated thread computes. An application thread that waits borrows the seat
// of an idle worker, so the number of threads computing never exceeds the number of seats. Borrowers take seats from
// the bottom and workers are woken from the top, which keeps the two out of each other's way.
//
// An idle worker spins briefly and then sleeps. While work keeps arriving, one of them takes short naps instead: it
// will find whatever nobody waits for, so that offering work costs no system call.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scheduler/arena.h"
#include "scheduler/cpus.h"
#include "scheduler/job.h"

namespace plumbcl::scheduler {

class Task;

struct alignas(64) Seat {
  // The state of the seat's own worker.
  enum Worker : uint32_t { kNotStarted, kAsleep, kNapping, kAwake };

  Seat(unsigned index, unsigned seats) : index(index), job(seats) {}

  bool tryTake() { return !taken.load() && !taken.exchange(true); }
  void leave() {
    arena.trim();
    taken = false;
  }

  std::atomic<uint32_t> worker{kNotStarted};
  std::atomic<bool> taken{false};
  const unsigned index;

  // These belong to whoever has the seat.
  alignas(64) Task* task = nullptr;
  Arena arena;
  Job job;
};

class Crew {
 public:
  // A worker runs `main` on its seat, for ever, from when it is first needed.
  Crew(std::vector<Cpus> places, std::function<void(Seat&)> main);

  std::span<const std::unique_ptr<Seat>> seats() const { return seats_; }
  // Null if all are taken.
  Seat* borrowSeat();

  // Call one of these after offering work. Unless all seats are taken, watch() sees to it that a worker will come
  // across the work within a nap, and the other two that one worker, or all, look at once.
  void watch() { ensure(Seat::kNapping); }
  void rouseOne() { ensure(Seat::kAwake); }
  void rouseAll();

  // Starts the top worker unless it exists. False if the system refuses.
  bool start();

  // Whether an idle worker may keep its CPU busy. The bottom one leaves it to the application, unless others are
  // working.
  bool maySpin(const Seat& seat) const;
  // The topmost worker that is not asleep does the napping.
  bool isTopmostUp(const Seat& seat) const;

  // For a seat's own worker. nap() returns whether it was cut short.
  static bool nap(Seat& seat, const std::function<bool()>& work_is_urgent);
  void sleep(Seat& seat, const std::function<bool()>& work_is_offered);

  // In the child of a fork, where only the thread in `survivor`, if any, still exists.
  void forgetThreads(const Seat* survivor);

 private:
  void ensure(Seat::Worker at_least);
  bool wake(Seat& seat);

  std::vector<Cpus> places_;
  std::function<void(Seat&)> main_;
  std::vector<std::unique_ptr<Seat>> seats_;
};

}  // namespace plumbcl::scheduler
