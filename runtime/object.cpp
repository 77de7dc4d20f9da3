#include "runtime/object.h"

#include "runtime/checker/objects.h"
#include "runtime/error.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {

void Counted::retainForApplication() {
  if (slot_.application_references++ != 0) return;
  retain();
  noteHeld(kind_, slot_);
}

void Counted::releaseForApplication() {
  uint32_t count = slot_.application_references;
  do {
    if (count == 0) noteStale(slot_);
    require(count > 0, invalidHandleCode(kind_),
            "the handle has been released as often as it was created and retained");
  } while (!slot_.application_references.compare_exchange_weak(count, count - 1));
  if (count > 1) return;
  if (slot_.created_at != 0) noteReleased(slot_);
  release();
}

void Counted::destroy() const noexcept {
  scheduler::Task* command = callsBackAtDeath() ? scheduler::Task::beingDisposed() : nullptr;
  try {
    if (command) return command->whenReached(scheduler::Task::kFinished, [this] { delete this; });
  } catch (const std::exception&) {
    // With no memory or thread to spare, early is better than never.
    command = nullptr;
  }
  delete this;
}

Counted* acquire(Slot& slot) {
  for (uint32_t count = slot.references.load(std::memory_order_relaxed); count > 0;) {
    if (slot.references.compare_exchange_weak(count, count + 1, std::memory_order_acquire)) return slot.object;
  }
  noteStale(slot);
  return nullptr;
}

}  // namespace plumbcl::runtime
