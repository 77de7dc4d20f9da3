#include "scheduler/crew.h"

#include <algorithm>
#include <new>

#include "scheduler/thread.h"

namespace plumbcl::scheduler {
namespace {

constexpr std::chrono::microseconds kNap{200};

}  // namespace

Crew::Crew(std::vector<Cpus> places, std::function<void(Seat&)> main)
    : places_(std::move(places)), main_(std::move(main)) {
  for (unsigned i = 0; i < places_.size(); ++i) seats_.push_back(std::make_unique<Seat>(i, places_.size()));
}

Seat* Crew::borrowSeat() {
  for (const auto& seat : seats_) {
    if (seat->tryTake()) return seat.get();
  }
  return nullptr;
}

void Crew::ensure(Seat::Worker at_least) {
  for (size_t i = seats_.size(); i-- > 0;) {
    if (seats_[i]->worker >= at_least && !seats_[i]->taken) return;
  }
  for (size_t i = seats_.size(); i-- > 0;) {
    if (!seats_[i]->taken && wake(*seats_[i])) return;
  }
}

void Crew::rouseAll() {
  for (const auto& seat : seats_) {
    if (seat->worker != Seat::kAwake && !seat->taken) wake(*seat);
  }
}

bool Crew::start() { return seats_.back()->worker != Seat::kNotStarted || wake(*seats_.back()); }

bool Crew::wake(Seat& seat) {
  const uint32_t was = seat.worker.exchange(Seat::kAwake);
  if (was == Seat::kAsleep || was == Seat::kNapping) wakeAll(seat.worker);
  if (was != Seat::kNotStarted) return true;
  if (startThread("plumbcl-worker", places_[seat.index], [this, &seat] { main_(seat); })) return true;
  seat.worker = Seat::kNotStarted;
  return false;
}

bool Crew::maySpin(const Seat& seat) const {
  if (seat.taken) return false;
  return seat.index > 0 || std::ranges::any_of(seats_, [](const auto& other) { return other->taken.load(); });
}

bool Crew::isTopmostUp(const Seat& seat) const {
  return std::ranges::none_of(seats().subspan(seat.index + 1),
                              [](const auto& above) { return above->worker >= Seat::kNapping; });
}

// In both, whoever offers work after the first store sees it, and work offered before is seen by the check.

bool Crew::nap(Seat& seat, const std::function<bool()>& work_is_urgent) {
  seat.worker = Seat::kNapping;
  const bool needed = !seat.taken && work_is_urgent();
  if (!needed) sleepWhile(seat.worker, Seat::kNapping, kNap);
  return seat.worker.exchange(Seat::kAwake) == Seat::kAwake || needed;
}

void Crew::sleep(Seat& seat, const std::function<bool()>& work_is_offered) {
  seat.worker = Seat::kAsleep;
  if (work_is_offered()) {
    // The offer may have counted on this worker before its seat was borrowed.
    if (seat.taken) {
      watch();
    } else {
      seat.worker = Seat::kAwake;
    }
  }
  while (seat.worker == Seat::kAsleep) sleepWhile(seat.worker, Seat::kAsleep);
}

void Crew::forgetThreads(const Seat* survivor) {
  for (unsigned i = 0; i < seats_.size(); ++i) {
    // A lost thread may have been half-way through changing its seat, so the old one is not even destroyed.
    if (seats_[i].get() != survivor) new (seats_[i].get()) Seat(i, seats_.size());
  }
}

}  // namespace plumbcl::scheduler
