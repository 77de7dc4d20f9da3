// Pipes.
#include "runtime/pipe.h"

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/info.h"

namespace plumbcl::icd {
namespace {

constexpr cl_mem_flags kPipeFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

cl_mem createPipe(cl_context context_handle, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                  const cl_pipe_properties* properties, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    require((flags & ~kPipeFlags) == 0, CL_INVALID_VALUE,
            "a pipe's flags may only be CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    require(properties == nullptr, CL_INVALID_VALUE, "properties must be null");
    require(packet_bytes != 0 && packet_bytes <= Pipe::kMaxPacketBytes, CL_INVALID_PIPE_SIZE,
            "pipe_packet_size is 0 or exceeds CL_DEVICE_PIPE_MAX_PACKET_SIZE");
    require(capacity != 0, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
    require(Pipe::footprint(packet_bytes, capacity) <= Device::maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the pipe is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
    return publish(make<Pipe>(context, flags != 0 ? flags : kPipeFlags, packet_bytes, capacity));
  });
}

void query(const Pipe& pipe, cl_pipe_info name, InfoWriter& out) {
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return out.write<cl_uint>(pipe.packetBytes());
    case CL_PIPE_MAX_PACKETS: return out.write<cl_uint>(pipe.capacity());
    case CL_PIPE_PROPERTIES: return out.writeArray(pipe.properties());
    default: fail(CL_INVALID_VALUE, "unknown pipe query");
  }
}

cl_int getPipeInfo(cl_mem pipe, cl_pipe_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Pipe>(query, pipe, name, {size, value, size_ret});
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreatePipe = createPipe;
  table.clGetPipeInfo = getPipeInfo;
});

}  // namespace
}  // namespace plumbcl::icd
