#include "runtime/svm.h"

#include <mutex>

#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

// Storage is made and destroyed outside it, as it has a lock of its own.
scheduler::GlobalMutex registry_mutex;

}  // namespace

void* SvmRegistry::allocate(size_t size, size_t alignment) {
  Storage storage(size, alignment);
  void* pointer = storage.data();
  const std::lock_guard lock(registry_mutex);
  allocations_.try_emplace(pointer, std::move(storage));
  return pointer;
}

bool SvmRegistry::free(const void* pointer) {
  std::unique_lock lock(registry_mutex);
  const auto allocation = allocations_.extract(pointer);
  lock.unlock();
  return !allocation.empty();
}

std::span<std::byte> SvmRegistry::find(const void* pointer) const {
  const std::lock_guard lock(registry_mutex);
  const auto after = allocations_.upper_bound(pointer);
  if (after == allocations_.begin()) return {};
  const std::span<std::byte> bytes = std::prev(after)->second.bytes();
  return pointer < bytes.data() + bytes.size() ? bytes : std::span<std::byte>();
}

}  // namespace plumbcl::runtime
