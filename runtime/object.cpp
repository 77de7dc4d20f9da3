#include "runtime/object.h"

#include "runtime/error.h"

namespace plumbcl::runtime {

void Counted::retainForApplication() {
  if (slot_.application_references++ == 0) retain();
}

void Counted::releaseForApplication() {
  uint32_t count = slot_.application_references;
  do {
    require(count > 0, invalidHandleCode(kind_),
            "the handle has been released as often as it was created and retained");
  } while (!slot_.application_references.compare_exchange_weak(count, count - 1));
  if (count == 1) release();
}

Counted* acquire(Slot& slot) {
  for (uint32_t count = slot.references.load(std::memory_order_relaxed); count > 0;) {
    if (slot.references.compare_exchange_weak(count, count + 1, std::memory_order_acquire)) return slot.object;
  }
  return nullptr;
}

}  // namespace plumbcl::runtime
