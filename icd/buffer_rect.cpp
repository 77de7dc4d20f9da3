// The commands on a rectangular region of a buffer.
#include <cstdint>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/memory.h"
#include "runtime/transfer.h"

namespace plumbcl::icd {
namespace {

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result), CL_INVALID_VALUE,
          "the region ends past the address space");
  return result;
}

Extent extentOf(const size_t* region) {
  require(region != nullptr, CL_INVALID_VALUE, "region is null");
  require(region[0] && region[1] && region[2], CL_INVALID_VALUE, "an element of region is 0");
  return {region[0], region[1], region[2]};
}

// One side of a rectangular copy, with its default pitches filled in.
class Rectangle {
 public:
  Rectangle(const size_t* origin, Extent extent, size_t row_pitch, size_t slice_pitch) {
    require(origin != nullptr, CL_INVALID_VALUE, "an origin is null");
    row_pitch_ = row_pitch ? row_pitch : extent.row_bytes;
    require(row_pitch_ >= extent.row_bytes, CL_INVALID_VALUE, "a row pitch is less than region[0]");
    const size_t slice_bytes = multiplyAdd(extent.rows, row_pitch_, 0);
    slice_pitch_ = slice_pitch ? slice_pitch : slice_bytes;
    require(slice_pitch_ >= slice_bytes, CL_INVALID_VALUE, "a slice pitch is less than region[1] rows");
    require(slice_pitch_ % row_pitch_ == 0, CL_INVALID_VALUE, "a slice pitch is not a multiple of its row pitch");
    range_ = {offsetOf(origin[0], origin[1], origin[2]),
              offsetOf(extent.row_bytes, extent.rows - 1, extent.slices - 1)};
  }

  Location in(Ref<Buffer> buffer) const {
    require(buffer->contains(range_), CL_INVALID_VALUE, "the region ends past the buffer");
    std::byte* start = buffer->data() + range_.offset;
    return {start, row_pitch_, slice_pitch_, std::move(buffer)};
  }

  Location onHost(const void* pointer) const {
    require(pointer != nullptr, CL_INVALID_VALUE, "ptr is null");
    require(range_.fitsIn(PTRDIFF_MAX), CL_INVALID_VALUE, "the region ends past the address space");
    return {Location::onHost(pointer).start + range_.offset, row_pitch_, slice_pitch_};
  }

 private:
  size_t offsetOf(size_t x, size_t y, size_t z) const {
    return multiplyAdd(z, slice_pitch_, multiplyAdd(y, row_pitch_, x));
  }

  size_t row_pitch_ = 0;
  size_t slice_pitch_ = 0;
  ByteRange range_;
};

cl_int enqueueReadBufferRect(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, const size_t* origin,
                             const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                             size_t host_row_pitch, size_t host_slice_pitch, void* ptr, cl_uint num_waits,
                             const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Ref<Buffer> buffer = lookupFor<Buffer>(*queue, handle);
    const Extent extent = extentOf(region);
    const Location from = Rectangle(origin, extent, row_pitch, slice_pitch).in(buffer);
    const Location to = Rectangle(host_origin, extent, host_row_pitch, host_slice_pitch).onHost(ptr);
    requireHostMayRead(*buffer);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_READ_BUFFER_RECT, to, from, extent),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueWriteBufferRect(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, const size_t* origin,
                              const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                              size_t host_row_pitch, size_t host_slice_pitch, const void* ptr, cl_uint num_waits,
                              const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Ref<Buffer> buffer = lookupFor<Buffer>(*queue, handle);
    const Extent extent = extentOf(region);
    const Location to = Rectangle(origin, extent, row_pitch, slice_pitch).in(buffer);
    const Location from = Rectangle(host_origin, extent, host_row_pitch, host_slice_pitch).onHost(ptr);
    requireHostMayWrite(*buffer);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_WRITE_BUFFER_RECT, to, from, extent),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueCopyBufferRect(cl_command_queue queue_handle, cl_mem source_handle, cl_mem destination_handle,
                             const size_t* source_origin, const size_t* destination_origin, const size_t* region,
                             size_t source_row_pitch, size_t source_slice_pitch, size_t destination_row_pitch,
                             size_t destination_slice_pitch, cl_uint num_waits, const cl_event* waits,
                             cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Ref<Buffer> source = lookupFor<Buffer>(*queue, source_handle);
    const Ref<Buffer> destination = lookupFor<Buffer>(*queue, destination_handle);
    const Extent extent = extentOf(region);
    const Location from = Rectangle(source_origin, extent, source_row_pitch, source_slice_pitch).in(source);
    const Location to =
        Rectangle(destination_origin, extent, destination_row_pitch, destination_slice_pitch).in(destination);
    require(source != destination || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
            CL_INVALID_VALUE, "a copy within one buffer has different row pitches and different slice pitches");
    requireNoOverlap(to, from, extent);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_COPY_BUFFER_RECT, to, from, extent),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clEnqueueReadBufferRect = enqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = enqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = enqueueCopyBufferRect;
});

}  // namespace
}  // namespace plumbcl::icd
