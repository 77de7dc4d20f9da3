// Buffers, and the commands on a plain range of one.
#include <string>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/memory.h"
#include "runtime/checker/commands.h"
#include "runtime/transfer.h"

namespace plumbcl::icd {
namespace {

void requireWithin(const Buffer& buffer, ByteRange range) {
  if (buffer.contains(range)) return;
  fail(CL_INVALID_VALUE, std::to_string(range.size) + " bytes at offset " + std::to_string(range.offset) +
                             " end past the buffer, which has " + std::to_string(buffer.size()));
}

Location locate(Ref<Buffer> buffer, ByteRange range) {
  requireWithin(*buffer, range);
  return Location::in(std::move(buffer), range.offset);
}

cl_mem newBuffer(cl_context context_handle, const cl_mem_properties* property_list, cl_mem_flags flags, size_t size,
                 void* host_pointer) {
  const Ref<Context> context = lookup<Context>(context_handle);
  auto properties = memoryProperties(property_list);
  validateMemoryFlags(flags);
  require(size > 0, CL_INVALID_BUFFER_SIZE, "size is 0");
  require(size <= Device::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE, "size exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  validateHostPointer(flags, host_pointer);
  require(staysWithinSvm(*context, host_pointer, size), CL_INVALID_BUFFER_SIZE,
          "the buffer is larger than the SVM allocation at host_ptr");
  if (host_pointer && context->isDebug()) requireReadable(host_pointer, size);
  return publish(make<Buffer>(context, flags, std::move(properties), size, host_pointer));
}

cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_pointer, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return newBuffer(context, nullptr, flags, size, host_pointer); });
}

cl_mem createBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                  size_t size, void* host_pointer, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return newBuffer(context, properties, flags, size, host_pointer); });
}

cl_mem createSubBuffer(cl_mem handle, cl_mem_flags given_flags, cl_buffer_create_type type, const void* info,
                       cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Buffer> parent = lookup<Buffer>(handle);
    require(!parent->parent(), CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    const cl_mem_flags flags = inheritFlags(*parent, given_flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "unknown buffer_create_type");
    require(info != nullptr, CL_INVALID_VALUE, "buffer_create_info is null");
    const auto* region = static_cast<const cl_buffer_region*>(info);
    const ByteRange range{region->origin, region->size};
    require(range.size > 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    requireWithin(*parent, range);
    require(range.offset % Device::kAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the region's origin is not a multiple of 128 bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)");
    return publish(make<Buffer>(parent, flags, range));
  });
}

cl_int enqueueReadBuffer(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, size_t offset, size_t size,
                         void* ptr, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    Location from = locate(lookupFor<Buffer>(*queue, handle), {offset, size});
    require(ptr != nullptr, CL_INVALID_VALUE, "ptr is null");
    requireHostMayRead(*from.owner);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_READ_BUFFER, Location::onHost(ptr), std::move(from), Extent{size}),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueWriteBuffer(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, size_t offset, size_t size,
                          const void* ptr, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    Location to = locate(lookupFor<Buffer>(*queue, handle), {offset, size});
    require(ptr != nullptr, CL_INVALID_VALUE, "ptr is null");
    requireHostMayWrite(*to.owner);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_WRITE_BUFFER, std::move(to), Location::onHost(ptr), Extent{size}),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueCopyBuffer(cl_command_queue queue_handle, cl_mem source, cl_mem destination, size_t source_offset,
                         size_t destination_offset, size_t size, cl_uint num_waits, const cl_event* waits,
                         cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    Location from = locate(lookupFor<Buffer>(*queue, source), {source_offset, size});
    Location to = locate(lookupFor<Buffer>(*queue, destination), {destination_offset, size});
    requireNoOverlap(to, from, {size});
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_COPY_BUFFER, std::move(to), std::move(from), Extent{size}),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueFillBuffer(cl_command_queue queue_handle, cl_mem handle, const void* pattern_bytes, size_t pattern_size,
                         size_t offset, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    Location to = locate(lookupFor<Buffer>(*queue, handle), {offset, size});
    const auto pattern = fillPattern(pattern_bytes, pattern_size);
    require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
            "offset and size must be multiples of pattern_size");
    submit(*queue, std::make_unique<Fill>(CL_COMMAND_FILL_BUFFER, std::move(to), Extent{size}, pattern),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

void* enqueueMapBuffer(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                       size_t offset, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event,
                       cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Location region = locate(lookupFor<Buffer>(*queue, handle), {offset, size});
    require(size > 0, CL_INVALID_VALUE, "size is 0");
    return submitMap(*queue, CL_COMMAND_MAP_BUFFER, region, Extent{size}, flags, waitList(*queue, num_waits, waits),
                     blocking, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateBuffer = createBuffer;
  table.clCreateBufferWithProperties = createBufferWithProperties;
  table.clCreateSubBuffer = createSubBuffer;
  table.clEnqueueReadBuffer = enqueueReadBuffer;
  table.clEnqueueWriteBuffer = enqueueWriteBuffer;
  table.clEnqueueCopyBuffer = enqueueCopyBuffer;
  table.clEnqueueFillBuffer = enqueueFillBuffer;
  table.clEnqueueMapBuffer = enqueueMapBuffer;
});

}  // namespace
}  // namespace plumbcl::icd
