// What applies to every kind of memory object.
#include "icd/memory.h"

#include <bit>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/info.h"
#include "icd/properties.h"
#include "runtime/transfer.h"

namespace plumbcl::icd {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_map_flags kMapForWriting = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

}  // namespace

void validateMemoryFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kPlacement)) == 0, CL_INVALID_VALUE, "unknown memory flags");
  require(std::popcount(flags & kKernelAccess) <= 1, CL_INVALID_VALUE,
          "CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude one another");
  require(std::popcount(flags & kHostAccess) <= 1, CL_INVALID_VALUE, "the CL_MEM_HOST_* flags exclude one another");
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & kPlacement) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

void validateHostPointer(cl_mem_flags flags, const void* host_pointer) {
  if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) {
    require(host_pointer != nullptr, CL_INVALID_HOST_PTR, "the flags ask for host_ptr, but it is null");
  } else {
    require(host_pointer == nullptr, CL_INVALID_HOST_PTR,
            "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  }
}

cl_mem_flags inheritFlags(const Memory& parent, cl_mem_flags flags) {
  validateMemoryFlags(flags);
  require(!(flags & kPlacement), CL_INVALID_VALUE, "the CL_MEM_*_HOST_PTR flags are inherited and may not be given");
  const cl_mem_flags inherited = parent.flags();
  if (!(flags & kKernelAccess)) flags |= inherited & kKernelAccess;
  if (!(flags & kHostAccess)) flags |= inherited & kHostAccess;
  require(!(inherited & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) || (flags & inherited & kKernelAccess),
          CL_INVALID_VALUE, "the flags give kernels access that the parent's forbid");
  require(!(inherited & kHostAccess) || (flags & (inherited | CL_MEM_HOST_NO_ACCESS) & kHostAccess), CL_INVALID_VALUE,
          "the flags give the host access that the parent's forbid");
  return flags | (inherited & kPlacement);
}

std::vector<cl_mem_properties> memoryProperties(const cl_mem_properties* list) {
  return readProperties(list, CL_INVALID_PROPERTY,
                        [](cl_mem_properties, cl_mem_properties) { fail(CL_INVALID_PROPERTY, "unknown property"); });
}

void validateMapFlags(cl_map_flags flags) {
  require((flags & ~(CL_MAP_READ | kMapForWriting)) == 0, CL_INVALID_VALUE, "unknown map flags");
  require(!(flags & CL_MAP_WRITE_INVALIDATE_REGION) || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
          "CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE");
}

void validateMigrationFlags(cl_mem_migration_flags flags) {
  require((flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0, CL_INVALID_VALUE,
          "unknown migration flags");
}

std::span<const std::byte> fillPattern(const void* pattern, size_t size) {
  require(pattern != nullptr, CL_INVALID_VALUE, "pattern is null");
  require(std::has_single_bit(size) && size <= Fill::kMaxPatternBytes, CL_INVALID_VALUE,
          "pattern_size is not a power of two up to 128");
  return {static_cast<const std::byte*>(pattern), size};
}

void requireHostMayRead(const Memory& memory) {
  require(memory.hostMayRead(), CL_INVALID_OPERATION, "the memory object's flags forbid host reads");
}

void requireHostMayWrite(const Memory& memory) {
  require(memory.hostMayWrite(), CL_INVALID_OPERATION, "the memory object's flags forbid host writes");
}

void requireNoOverlap(const Location& to, const Location& from, Extent extent) {
  require(!overlap(to, from, extent), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}

bool staysWithinSvm(Context& context, const void* pointer, size_t size) {
  if (!pointer) return true;
  const std::span<const std::byte> allocation = context.svm().find(pointer);
  return allocation.empty() || size <= allocation.size() - (static_cast<const std::byte*>(pointer) - allocation.data());
}

void* submitMap(Queue& queue, cl_command_type type, const Location& region, Extent extent, cl_map_flags flags,
                const WaitList& waits, cl_bool blocking, cl_event* event) {
  const Ref<Memory>& memory = region.owner;
  validateMapFlags(flags);
  if (flags & CL_MAP_READ) requireHostMayRead(*memory);
  if (flags & kMapForWriting) requireHostMayWrite(*memory);
  submit(queue, std::make_unique<Mapping>(type, region, extent, flags), waits, blocking, event);
  memory->addMapping(region.start);
  return region.start;
}

namespace {

cl_int retainMemObject(cl_mem memory) {
  return entry([&] { lookup<Memory>(memory)->retainForApplication(); });
}

cl_int releaseMemObject(cl_mem memory) {
  return entry([&] { lookup<Memory>(memory)->releaseForApplication(); });
}

void query(const Memory& memory, cl_mem_info name, InfoWriter& out) {
  switch (name) {
    case CL_MEM_TYPE: return out.write<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS: return out.write<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE: return out.write<size_t>(memory.size());
    case CL_MEM_HOST_PTR: return out.write<void*>(memory.hostPointer());
    case CL_MEM_MAP_COUNT: return out.write<cl_uint>(memory.mapCount());
    case CL_MEM_REFERENCE_COUNT: return out.write<cl_uint>(memory.referenceCount());
    case CL_MEM_CONTEXT: return out.write<cl_context>(memory.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return out.write<cl_mem>(memory.parent() ? memory.parent()->handle() : nullptr);
    case CL_MEM_OFFSET: return out.write<size_t>(memory.offset());
    case CL_MEM_USES_SVM_POINTER: return out.write<cl_bool>(!memory.context().svm().find(memory.hostPointer()).empty());
    case CL_MEM_PROPERTIES: return out.writeArray(memory.properties());
    default: fail(CL_INVALID_VALUE, "unknown memory object query");
  }
}

cl_int getMemObjectInfo(cl_mem memory, cl_mem_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Memory>(query, memory, name, {size, value, size_ret});
}

cl_int setMemObjectDestructorCallback(cl_mem handle, DestructorCallbacks<cl_mem>::Function notify, void* user_data) {
  return entry([&] {
    const Ref<Memory> memory = lookup<Memory>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    memory->destructorCallbacks().add(notify, user_data);
  });
}

cl_int enqueueUnmapMemObject(cl_command_queue queue_handle, cl_mem handle, void* pointer, cl_uint num_waits,
                             const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Ref<Memory> memory = lookupFor<Memory>(*queue, handle);
    const WaitList wait_list = waitList(*queue, num_waits, waits);
    require(memory->removeMapping(pointer), CL_INVALID_VALUE, "mapped_ptr is not a current mapping of this object");
    const Location region{.start = static_cast<std::byte*>(pointer), .owner = memory};
    submit(*queue, std::make_unique<Mapping>(CL_COMMAND_UNMAP_MEM_OBJECT, region), wait_list, CL_FALSE, event);
  });
}

cl_int enqueueMigrateMemObjects(cl_command_queue queue_handle, cl_uint count, const cl_mem* handles,
                                cl_mem_migration_flags flags, cl_uint num_waits, const cl_event* waits,
                                cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    require(handles && count > 0, CL_INVALID_VALUE, "the list of memory objects is empty");
    validateMigrationFlags(flags);
    std::vector<Ref<Memory>> objects;
    for (cl_mem handle : std::span(handles, count)) objects.push_back(lookupFor<Memory>(*queue, handle));
    submit(*queue, std::make_unique<UseMemory>(CL_COMMAND_MIGRATE_MEM_OBJECTS, std::move(objects)),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clRetainMemObject = retainMemObject;
  table.clReleaseMemObject = releaseMemObject;
  table.clGetMemObjectInfo = getMemObjectInfo;
  table.clSetMemObjectDestructorCallback = setMemObjectDestructorCallback;
  table.clEnqueueUnmapMemObject = enqueueUnmapMemObject;
  table.clEnqueueMigrateMemObjects = enqueueMigrateMemObjects;
});

}  // namespace
}  // namespace plumbcl::icd
