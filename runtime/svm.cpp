#include "runtime/svm.h"

#include <mutex>

#include "runtime/checker/commands.h"
#include "runtime/checker/kernel/initialisation.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

// Storage is made and destroyed outside it, as it has a lock of its own.
scheduler::GlobalMutex registry_mutex;

}  // namespace

void* SvmRegistry::allocate(size_t size, size_t alignment, UsmTraits traits) {
  Storage storage(size, alignment, guard_);
  void* pointer = storage.data();
  if (guard_ != Storage::Guard::None) trackAllocation(storage.bytes(), /*is_svm=*/true);
  const std::lock_guard lock(registry_mutex);
  allocations_.try_emplace(pointer, Allocation{std::move(storage), std::move(traits)});
  return pointer;
}

bool SvmRegistry::free(const void* pointer) {
  if (guard_ != Storage::Guard::None) checkSvmFree(pointer);
  std::unique_lock lock(registry_mutex);
  const auto allocation = allocations_.extract(pointer);
  lock.unlock();
  return !allocation.empty();
}

const SvmRegistry::Allocation* SvmRegistry::containing(const void* pointer) const {
  const auto after = allocations_.upper_bound(pointer);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return pointer < allocation.storage.data() + allocation.storage.bytes().size() ? &allocation : nullptr;
}

std::span<std::byte> SvmRegistry::find(const void* pointer) const {
  const std::lock_guard lock(registry_mutex);
  const Allocation* allocation = containing(pointer);
  return allocation ? allocation->storage.bytes() : std::span<std::byte>();
}

UsmTraits SvmRegistry::traitsOf(const void* pointer) const {
  const std::lock_guard lock(registry_mutex);
  const Allocation* allocation = containing(pointer);
  return allocation ? allocation->traits : UsmTraits();
}

}  // namespace plumbcl::runtime
