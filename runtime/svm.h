// A context's shared virtual memory. Device and host have one address space, so this only owns and finds allocations.
#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "runtime/device.h"
#include "runtime/storage.h"

namespace plumbcl::runtime {

// What cl_intel_unified_shared_memory can ask about an allocation. The defaults are those of clSVMAlloc's.
struct UsmTraits {
  cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
  Ref<Device> device;
  cl_mem_alloc_flags_intel flags = 0;

  bool isUsm() const { return type != CL_MEM_TYPE_UNKNOWN_INTEL; }
};

class SvmRegistry {
 public:
  explicit SvmRegistry(Storage::Guard guard) : guard_(guard) {}

  void* allocate(size_t size, size_t alignment, UsmTraits traits = {});
  // False unless `pointer` is the start of a live allocation.
  bool free(const void* pointer);

  // The allocation that contains `pointer`. Empty for any other memory, which system SVM lets kernels use too.
  std::span<std::byte> find(const void* pointer) const;
  UsmTraits traitsOf(const void* pointer) const;

 private:
  struct Allocation {
    Storage storage;
    UsmTraits traits;
  };

  // Needs the lock.
  const Allocation* containing(const void* pointer) const;

  Storage::Guard guard_;
  std::map<const void*, Allocation> allocations_;
};

}  // namespace plumbcl::runtime
