#include "runtime/checker/kernel/shadow_memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace plumbcl::runtime {
namespace {

constexpr size_t kLeastMappedBytes = size_t{64} << 10;
// Faults on small pages would cost more than the checks.
constexpr size_t kLeastHugeBytes = size_t{8} << 20;

}  // namespace

ShadowMemory::ShadowMemory(size_t bytes) : bytes_(bytes) {
  if (bytes < kLeastMappedBytes) {
    data_ = std::calloc(bytes + 1, 1);
    if (data_ == nullptr) throw std::bad_alloc();
    return;
  }
  data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data_ == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= kLeastHugeBytes) madvise(data_, bytes, MADV_HUGEPAGE);
}

ShadowMemory::~ShadowMemory() {
  if (bytes_ < kLeastMappedBytes) {
    std::free(data_);
  } else {
    munmap(data_, bytes_);
  }
}

}  // namespace plumbcl::runtime
