// Shared virtual memory. The device shares all of the host's, so any pointer will do.
#include "icd/svm.h"

#include <bit>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/memory.h"
#include "runtime/checker/allocations.h"
#include "runtime/svm_free.h"
#include "runtime/transfer.h"

namespace plumbcl::icd {

void validateSvmExtent(size_t size, cl_uint alignment) {
  require(size > 0 && size <= Device::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "size is 0 or exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  require(std::popcount(alignment) <= 1 && alignment <= Storage::kMaxAlignment, CL_INVALID_VALUE,
          "alignment is not a power of two up to 4096");
}

Location locateSvm(const Queue& queue, const void* pointer, size_t size) {
  require(pointer != nullptr, CL_INVALID_VALUE, "the pointer is null");
  require(size <= PTRDIFF_MAX && staysWithinSvm(queue.context(), pointer, size), CL_INVALID_VALUE,
          "the range ends past its allocation");
  return Location::onHost(pointer);
}

cl_int svmCopyEntry(cl_command_type type, cl_command_queue handle, cl_bool blocking, void* destination,
                    const void* source, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event,
                    const char* function) {
  const auto copy = [&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    const Location to = locateSvm(*queue, destination, size);
    const Location from = locateSvm(*queue, source, size);
    requireNoOverlap(to, from, {size});
    submit(*queue, std::make_unique<Copy>(type, to, from, Extent{size}), waitList(*queue, num_waits, waits), blocking,
           event);
  };
  return entry(copy, function);
}

cl_int svmFillEntry(cl_command_type type, cl_command_queue handle, void* pointer, const void* pattern_bytes,
                    size_t pattern_size, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event,
                    const char* function) {
  const auto fill = [&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    const auto pattern = fillPattern(pattern_bytes, pattern_size);
    const Location to = locateSvm(*queue, pointer, size);
    require(reinterpret_cast<uintptr_t>(pointer) % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
            "the pointer and size must be multiples of pattern_size");
    submit(*queue, std::make_unique<Fill>(type, to, Extent{size}, pattern), waitList(*queue, num_waits, waits),
           CL_FALSE, event);
  };
  return entry(fill, function);
}

namespace {

void* svmAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return entry(nullptr, [&] {
    const Ref<Context> context = lookup<Context>(handle);
    constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    require((flags & ~(kAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) == 0, CL_INVALID_VALUE,
            "unknown SVM flags");
    validateMemoryFlags(flags & kAccess);
    require(!(flags & CL_MEM_SVM_ATOMICS) || (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER), CL_INVALID_VALUE,
            "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
    validateSvmExtent(size, alignment);
    void* pointer = context->svm().allocate(size, alignment);
    if (context->isDebug()) noteSvmFlags(pointer, flags);
    return pointer;
  });
}

void svmFree(cl_context handle, void* pointer) {
  entry([&] {
    const Ref<Context> context = lookup<Context>(handle);
    require(!context->svm().traitsOf(pointer).isUsm(), CL_INVALID_VALUE, "a USM allocation needs clMemFreeINTEL");
    require(!pointer || context->svm().free(pointer), CL_INVALID_VALUE,
            "the pointer is not a live SVM allocation of this context");
  });
}

cl_int enqueueSVMFree(cl_command_queue handle, cl_uint count, void** pointers, SvmFree::Callback callback,
                      void* user_data, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require((count == 0) == (pointers == nullptr), CL_INVALID_VALUE,
            "svm_pointers must be null exactly when num_svm_pointers is 0");
    submit(*queue, std::make_unique<SvmFree>(queue, std::vector(pointers, pointers + count), callback, user_data),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* destination, const void* source, size_t size,
                        cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return svmCopyEntry(CL_COMMAND_SVM_MEMCPY, queue, blocking, destination, source, size, num_waits, waits, event);
}

cl_int enqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size, size_t size,
                         cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return svmFillEntry(CL_COMMAND_SVM_MEMFILL, queue, pointer, pattern, pattern_size, size, num_waits, waits, event);
}

cl_int enqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                     cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    const Location region = locateSvm(*queue, pointer, size);
    require(size > 0, CL_INVALID_VALUE, "size is 0");
    validateMapFlags(flags);
    submit(*queue, std::make_unique<Mapping>(CL_COMMAND_SVM_MAP, region, Extent{size}, flags),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueSVMUnmap(cl_command_queue handle, void* pointer, cl_uint num_waits, const cl_event* waits,
                       cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(pointer != nullptr, CL_INVALID_VALUE, "svm_ptr is null");
    submit(*queue, std::make_unique<Mapping>(CL_COMMAND_SVM_UNMAP, Location::onHost(pointer)),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueSVMMigrateMem(cl_command_queue handle, cl_uint count, const void** pointers, const size_t* sizes,
                            cl_mem_migration_flags flags, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(pointers && count > 0, CL_INVALID_VALUE, "the list of pointers is empty");
    for (cl_uint i = 0; i < count; ++i) locateSvm(*queue, pointers[i], sizes ? sizes[i] : 0);
    validateMigrationFlags(flags);
    submit(*queue, std::make_unique<EmptyCommand>(CL_COMMAND_SVM_MIGRATE_MEM), waitList(*queue, num_waits, waits),
           CL_FALSE, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clSVMAlloc = svmAlloc;
  table.clSVMFree = svmFree;
  table.clEnqueueSVMFree = enqueueSVMFree;
  table.clEnqueueSVMMemcpy = enqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = enqueueSVMMemFill;
  table.clEnqueueSVMMap = enqueueSVMMap;
  table.clEnqueueSVMUnmap = enqueueSVMUnmap;
  table.clEnqueueSVMMigrateMem = enqueueSVMMigrateMem;
});

}  // namespace
}  // namespace plumbcl::icd
