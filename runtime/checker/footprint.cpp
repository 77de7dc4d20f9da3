#include "runtime/checker/footprint.h"

#include "runtime/checker/allocations.h"
#include "runtime/image.h"
#include "runtime/transfer.h"

namespace plumbcl::runtime {
namespace {

ByteSet bytesOf(const Location& location, Extent extent) {
  ByteSet bytes;
  for (size_t row = 0; row < extent.rows * extent.slices; ++row) bytes.add(location.row(extent, row), extent.row_bytes);
  return bytes;
}

cl_mem rootOf(const Memory& memory) { return memory.parent() ? rootOf(*memory.parent()) : memory.handle(); }

}  // namespace

ByteSet bytesOf(const Memory& memory) {
  const auto* image = dynamic_cast<const Image*>(&memory);
  if (image == nullptr) return {memory.data(), memory.size()};
  const ImageShape& shape = image->shape();
  return bytesOf({image->data(), shape.secondPitch(), shape.slice_pitch}, image->extentOf(shape.size));
}

void Footprint::add(const Location& location, Extent extent, Use use) {
  const Memory* owner = location.owner.get();
  Access access{bytesOf(location, extent), use != kWrite, use != kRead};
  if (owner != nullptr) {
    access.memory = owner->handle();
    access.root = rootOf(*owner);
    access.object = {owner->data(), owner->size()};
  } else if (const std::optional<SvmAllocation> allocation = findSvm(location.start)) {
    access.object = allocation->bytes;
  }
  if (!access.bytes.empty()) accesses.push_back(std::move(access));
}

void Footprint::add(const Memory& memory, Use use, std::string argument) {
  accesses.push_back({bytesOf(memory),
                      use != kWrite,
                      use != kRead,
                      memory.handle(),
                      {memory.data(), memory.size()},
                      std::move(argument),
                      rootOf(memory)});
}

void Footprint::add(const void* pointer, Use use, std::string argument) {
  if (const std::optional<SvmAllocation> allocation = findSvm(pointer)) {
    accesses.push_back(
        {ByteSet(allocation->bytes), use != kWrite, use != kRead, nullptr, allocation->bytes, std::move(argument)});
  } else if (pointer != nullptr && use != kRead) {
    writes_anywhere = true;
  }
}

std::string callName(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL: return "clEnqueueNDRangeKernel";
    case CL_COMMAND_TASK: return "clEnqueueTask";
    case CL_COMMAND_NATIVE_KERNEL: return "clEnqueueNativeKernel";
    case CL_COMMAND_READ_BUFFER: return "clEnqueueReadBuffer";
    case CL_COMMAND_WRITE_BUFFER: return "clEnqueueWriteBuffer";
    case CL_COMMAND_COPY_BUFFER: return "clEnqueueCopyBuffer";
    case CL_COMMAND_FILL_BUFFER: return "clEnqueueFillBuffer";
    case CL_COMMAND_READ_BUFFER_RECT: return "clEnqueueReadBufferRect";
    case CL_COMMAND_WRITE_BUFFER_RECT: return "clEnqueueWriteBufferRect";
    case CL_COMMAND_COPY_BUFFER_RECT: return "clEnqueueCopyBufferRect";
    case CL_COMMAND_READ_IMAGE: return "clEnqueueReadImage";
    case CL_COMMAND_WRITE_IMAGE: return "clEnqueueWriteImage";
    case CL_COMMAND_COPY_IMAGE: return "clEnqueueCopyImage";
    case CL_COMMAND_FILL_IMAGE: return "clEnqueueFillImage";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "clEnqueueCopyImageToBuffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "clEnqueueCopyBufferToImage";
    case CL_COMMAND_MAP_BUFFER: return "clEnqueueMapBuffer";
    case CL_COMMAND_MAP_IMAGE: return "clEnqueueMapImage";
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "clEnqueueUnmapMemObject";
    case CL_COMMAND_SVM_FREE: return "clEnqueueSVMFree";
    case CL_COMMAND_SVM_MEMCPY: return "clEnqueueSVMMemcpy";
    case CL_COMMAND_SVM_MEMFILL: return "clEnqueueSVMMemFill";
    case CL_COMMAND_SVM_MAP: return "clEnqueueSVMMap";
    case CL_COMMAND_SVM_UNMAP: return "clEnqueueSVMUnmap";
    case CL_COMMAND_MEMCPY_INTEL: return "clEnqueueMemcpyINTEL";
    case CL_COMMAND_MEMFILL_INTEL: return "clEnqueueMemFillINTEL";
    default: return "a command";
  }
}

}  // namespace plumbcl::runtime
