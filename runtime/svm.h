// A context's shared virtual memory. Device and host have one address space, so this only owns and finds allocations.
#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "runtime/storage.h"

namespace plumbcl::runtime {

class SvmRegistry {
 public:
  void* allocate(size_t size, size_t alignment);
  // False unless `pointer` is the start of a live allocation.
  bool free(const void* pointer);

  // The allocation that contains `pointer`. Empty for any other memory, which system SVM lets kernels use too.
  std::span<std::byte> find(const void* pointer) const;

 private:
  std::map<const void*, Storage> allocations_;
};

}  // namespace plumbcl::runtime
