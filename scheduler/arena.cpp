#include "scheduler/arena.h"

#include <sys/mman.h>

#include <limits>
#include <new>

namespace plumbcl::scheduler {

Arena::~Arena() { release(); }

void Arena::grow(size_t bytes) {
  // Untouched pages cost nothing, and the slack absorbs a kernel's small overrun.
  constexpr size_t kStep = size_t{1} << 20;
  if (bytes > std::numeric_limits<size_t>::max() - 2 * kStep) throw std::bad_alloc();
  const size_t capacity = (bytes / kStep + 2) * kStep;

  release();
  void* pages = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(pages);
  capacity_ = capacity;
}

void Arena::release() {
  if (data_) munmap(data_, capacity_);
  data_ = nullptr;
  capacity_ = 0;
}

}  // namespace plumbcl::scheduler
