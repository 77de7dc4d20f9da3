// cl_intel_unified_shared_memory. Its allocations are SVM that remembers what it was asked for as, and its commands are
// SVM's under other names.
#include <bit>

#include "icd/context.h"
#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/info.h"
#include "icd/memory.h"
#include "icd/properties.h"
#include "icd/svm.h"
#include "runtime/kernel.h"

namespace plumbcl::icd {
namespace {

cl_mem_alloc_flags_intel allocationFlags(const cl_mem_properties_intel* properties, bool is_shared) {
  constexpr cl_mem_alloc_flags_intel kPlacements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  cl_mem_alloc_flags_intel flags = 0;
  readProperties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
    require(name == CL_MEM_ALLOC_FLAGS_INTEL, CL_INVALID_PROPERTY, "unknown property");
    flags = value;
  });
  require((flags & ~(kPlacements | CL_MEM_ALLOC_WRITE_COMBINED_INTEL)) == 0, CL_INVALID_PROPERTY,
          "unknown allocation flags");
  require(std::popcount(flags & kPlacements) <= (is_shared ? 1 : 0), CL_INVALID_PROPERTY,
          "only a shared allocation has an initial placement, and only one");
  return flags;
}

void* allocate(Context& context, UsmTraits traits, const cl_mem_properties_intel* properties, size_t size,
               cl_uint alignment) {
  traits.flags = allocationFlags(properties, traits.type == CL_MEM_TYPE_SHARED_INTEL);
  validateSvmExtent(size, alignment);
  return context.svm().allocate(size, alignment, std::move(traits));
}

void* hostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                        cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    return allocate(*lookup<Context>(context), {CL_MEM_TYPE_HOST_INTEL}, properties, size, alignment);
  });
}

void* deviceMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                          size_t size, cl_uint alignment, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(handle);
    return allocate(*context, {CL_MEM_TYPE_DEVICE_INTEL, lookupDeviceOf(*context, device)}, properties, size,
                    alignment);
  });
}

void* sharedMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                          size_t size, cl_uint alignment, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(handle);
    return allocate(*context, {CL_MEM_TYPE_SHARED_INTEL, device ? lookupDeviceOf(*context, device) : nullptr},
                    properties, size, alignment);
  });
}

// Any kernel can reach any allocation, so a blocking free waits for every command of the context.
void freeAllocation(cl_context handle, void* pointer, bool blocking) {
  const Ref<Context> context = lookup<Context>(handle);
  if (pointer == nullptr) return;
  SvmRegistry& registry = context->svm();
  constexpr const char* kNotLive = "the pointer is not a live USM allocation of this context";
  require(registry.traitsOf(pointer).isUsm(), CL_INVALID_VALUE, kNotLive);
  require(registry.find(pointer).data() == pointer, CL_INVALID_VALUE, "the pointer is not the start of its allocation");
  if (blocking) finishQueuesOf(*context);
  require(registry.free(pointer), CL_INVALID_VALUE, kNotLive);
}

cl_int memFreeINTEL(cl_context context, void* pointer) {
  return entry([&] { freeAllocation(context, pointer, /*blocking=*/false); });
}

cl_int memBlockingFreeINTEL(cl_context context, void* pointer) {
  return entry([&] { freeAllocation(context, pointer, /*blocking=*/true); });
}

void query(const SvmRegistry& registry, const void* pointer, cl_mem_info_intel name, InfoWriter& out) {
  const UsmTraits traits = registry.traitsOf(pointer);
  const std::span<std::byte> bytes = traits.isUsm() ? registry.find(pointer) : std::span<std::byte>();
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return out.write<cl_unified_shared_memory_type_intel>(traits.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return out.write<void*>(bytes.data());
    case CL_MEM_ALLOC_SIZE_INTEL: return out.write<size_t>(bytes.size());
    case CL_MEM_ALLOC_DEVICE_INTEL: return out.write<cl_device_id>(traits.device ? traits.device->handle() : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL: return out.write<cl_mem_alloc_flags_intel>(traits.flags);
    default: fail(CL_INVALID_VALUE, "unknown allocation query");
  }
}

cl_int getMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name, size_t size, void* value,
                            size_t* size_ret) {
  return entry([&] {
    InfoWriter out(size, value, size_ret);
    query(lookup<Context>(context)->svm(), pointer, name, out);
  });
}

cl_int setKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  return entry([&] { lookup<Kernel>(kernel)->arguments().setSvmPointer(index, pointer); });
}

cl_int enqueueMemFillINTEL(cl_command_queue queue, void* pointer, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return svmFillEntry(CL_COMMAND_MEMFILL_INTEL, queue, pointer, pattern, pattern_size, size, num_waits, waits, event);
}

// The forerunner of clEnqueueMemFillINTEL.
cl_int enqueueMemsetINTEL(cl_command_queue queue, void* pointer, cl_int value, size_t size, cl_uint num_waits,
                          const cl_event* waits, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return svmFillEntry(CL_COMMAND_MEMFILL_INTEL, queue, pointer, &byte, sizeof byte, size, num_waits, waits, event);
}

cl_int enqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* destination, const void* source, size_t size,
                          cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return svmCopyEntry(CL_COMMAND_MEMCPY_INTEL, queue, blocking, destination, source, size, num_waits, waits, event);
}

cl_int enqueueMigrateMemINTEL(cl_command_queue handle, const void* pointer, size_t size, cl_mem_migration_flags flags,
                              cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    locateSvm(*queue, pointer, size);
    validateMigrationFlags(flags);
    submit(*queue, std::make_unique<EmptyCommand>(CL_COMMAND_MIGRATEMEM_INTEL), waitList(*queue, num_waits, waits),
           CL_FALSE, event);
  });
}

cl_int enqueueMemAdviseINTEL(cl_command_queue handle, const void* pointer, size_t size, cl_mem_advice_intel advice,
                             cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    locateSvm(*queue, pointer, size);
    require(advice == 0, CL_INVALID_VALUE, "unknown advice");
    submit(*queue, std::make_unique<EmptyCommand>(CL_COMMAND_MEMADVISE_INTEL), waitList(*queue, num_waits, waits),
           CL_FALSE, event);
  });
}

const ExtensionFunction kFunctions[] = {
    {"clHostMemAllocINTEL", hostMemAllocINTEL},
    {"clDeviceMemAllocINTEL", deviceMemAllocINTEL},
    {"clSharedMemAllocINTEL", sharedMemAllocINTEL},
    {"clMemFreeINTEL", memFreeINTEL},
    {"clMemBlockingFreeINTEL", memBlockingFreeINTEL},
    {"clGetMemAllocInfoINTEL", getMemAllocInfoINTEL},
    {"clSetKernelArgMemPointerINTEL", setKernelArgMemPointerINTEL},
    {"clEnqueueMemFillINTEL", enqueueMemFillINTEL},
    {"clEnqueueMemsetINTEL", enqueueMemsetINTEL},
    {"clEnqueueMemcpyINTEL", enqueueMemcpyINTEL},
    {"clEnqueueMigrateMemINTEL", enqueueMigrateMemINTEL},
    {"clEnqueueMemAdviseINTEL", enqueueMemAdviseINTEL},
};

}  // namespace
}  // namespace plumbcl::icd
