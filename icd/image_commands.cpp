// The commands on a box of an image's pixels.
#include <algorithm>
#include <cstdint>
#include <string>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/memory.h"
#include "runtime/image.h"

namespace plumbcl::icd {
namespace {

std::string toText(Pixels pixels) {
  return '(' + std::to_string(pixels[0]) + ", " + std::to_string(pixels[1]) + ", " + std::to_string(pixels[2]) + ')';
}

// A box that lies inside an image.
struct Box {
  Box(const Queue& queue, cl_mem handle, const size_t* origin, const size_t* region)
      : image(lookupFor<Image>(queue, handle)) {
    require(origin && region, CL_INVALID_VALUE, "an origin or the region is null");
    require(region[0] && region[1] && region[2], CL_INVALID_VALUE, "an element of region is 0");
    const Pixels first = {origin[0], origin[1], origin[2]};
    const Pixels size = {region[0], region[1], region[2]};
    if (!image->contains(first, size)) {
      fail(CL_INVALID_VALUE, "the region " + toText(size) + " at " + toText(first) +
                                 " ends past the image, whose size is " + toText(image->shape().size));
    }
    location = image->locate(first);
    extent = image->extentOf(size);
  }

  Ref<Image> image;
  Location location;
  Extent extent;
};

size_t hostPitch(size_t given, size_t least, const char* complaint) {
  require(given == 0 || given >= least, CL_INVALID_VALUE, complaint);
  require(given <= PTRDIFF_MAX / Device::kMaxImage2dSize, CL_INVALID_VALUE, "a pitch exceeds the address space");
  return std::max(given, least);
}

// The application's copy of a box.
Location onHost(const Box& box, const void* pointer, size_t given_row_pitch, size_t given_slice_pitch) {
  const ImageShape& shape = box.image->shape();
  require(pointer != nullptr, CL_INVALID_VALUE, "ptr is null");
  require(given_slice_pitch == 0 || shape.hasSlices(), CL_INVALID_VALUE,
          "the slice pitch must be 0 for a 1D or 2D image");
  const size_t row_pitch = hostPitch(given_row_pitch, box.extent.row_bytes, "the row pitch is shorter than a row");
  const size_t slice_pitch = hostPitch(given_slice_pitch, row_pitch * (shape.hasRows() ? box.extent.rows : 1),
                                       "the slice pitch is shorter than a slice");
  return {Location::onHost(pointer).start, shape.hasRows() ? row_pitch : slice_pitch, slice_pitch};
}

// A buffer's copy of a box, which has no gaps.
Location inBuffer(const Box& box, Ref<Buffer> buffer, size_t offset) {
  require(box.image->type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || box.image->parent() != buffer.get(),
          CL_INVALID_MEM_OBJECT, "the image was made from this buffer");
  const size_t slice_bytes = box.extent.row_bytes * box.extent.rows;
  require(buffer->contains({offset, slice_bytes * box.extent.slices}), CL_INVALID_VALUE,
          "the pixels end past the buffer");
  std::byte* start = buffer->data() + offset;
  return {start, box.extent.row_bytes, slice_bytes, std::move(buffer)};
}

cl_int enqueueReadImage(cl_command_queue queue_handle, cl_mem image, cl_bool blocking, const size_t* origin,
                        const size_t* region, size_t row_pitch, size_t slice_pitch, void* ptr, cl_uint num_waits,
                        const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box from(*queue, image, origin, region);
    const Location to = onHost(from, ptr, row_pitch, slice_pitch);
    requireHostMayRead(*from.image);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_READ_IMAGE, to, from.location, from.extent),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueWriteImage(cl_command_queue queue_handle, cl_mem image, cl_bool blocking, const size_t* origin,
                         const size_t* region, size_t row_pitch, size_t slice_pitch, const void* ptr, cl_uint num_waits,
                         const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box to(*queue, image, origin, region);
    const Location from = onHost(to, ptr, row_pitch, slice_pitch);
    requireHostMayWrite(*to.image);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_WRITE_IMAGE, to.location, from, to.extent),
           waitList(*queue, num_waits, waits), blocking, event);
  });
}

cl_int enqueueCopyImage(cl_command_queue queue_handle, cl_mem source, cl_mem destination, const size_t* source_origin,
                        const size_t* destination_origin, const size_t* region, cl_uint num_waits,
                        const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box from(*queue, source, source_origin, region);
    const Box to(*queue, destination, destination_origin, region);
    require(from.image->format() == to.image->format(), CL_IMAGE_FORMAT_MISMATCH, "the images' formats differ");
    requireNoOverlap(to.location, from.location, from.extent);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_COPY_IMAGE, to.location, from.location, from.extent),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueCopyImageToBuffer(cl_command_queue queue_handle, cl_mem image, cl_mem buffer, const size_t* origin,
                                const size_t* region, size_t offset, cl_uint num_waits, const cl_event* waits,
                                cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box from(*queue, image, origin, region);
    const Location to = inBuffer(from, lookupFor<Buffer>(*queue, buffer), offset);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_COPY_IMAGE_TO_BUFFER, to, from.location, from.extent),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueCopyBufferToImage(cl_command_queue queue_handle, cl_mem buffer, cl_mem image, size_t offset,
                                const size_t* origin, const size_t* region, cl_uint num_waits, const cl_event* waits,
                                cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box to(*queue, image, origin, region);
    const Location from = inBuffer(to, lookupFor<Buffer>(*queue, buffer), offset);
    submit(*queue, std::make_unique<Copy>(CL_COMMAND_COPY_BUFFER_TO_IMAGE, to.location, from, to.extent),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

cl_int enqueueFillImage(cl_command_queue queue_handle, cl_mem image, const void* colour, const size_t* origin,
                        const size_t* region, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box to(*queue, image, origin, region);
    require(colour != nullptr, CL_INVALID_VALUE, "fill_color is null");
    submit(*queue, std::make_unique<FillImage>(to.location, to.extent, to.image->format(), colour),
           waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

void* enqueueMapImage(cl_command_queue queue_handle, cl_mem image, cl_bool blocking, cl_map_flags flags,
                      const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                      cl_uint num_waits, const cl_event* waits, cl_event* event, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Box box(*queue, image, origin, region);
    const ImageShape& shape = box.image->shape();
    require(row_pitch != nullptr, CL_INVALID_VALUE, "image_row_pitch is null");
    require(slice_pitch || !shape.hasSlices(), CL_INVALID_VALUE, "image_slice_pitch is null, but the image has slices");
    *row_pitch = shape.row_pitch;
    if (slice_pitch) *slice_pitch = shape.slice_pitch;
    return submitMap(*queue, CL_COMMAND_MAP_IMAGE, box.location, box.extent, flags, waitList(*queue, num_waits, waits),
                     blocking, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clEnqueueReadImage = enqueueReadImage;
  table.clEnqueueWriteImage = enqueueWriteImage;
  table.clEnqueueCopyImage = enqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = enqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = enqueueCopyBufferToImage;
  table.clEnqueueFillImage = enqueueFillImage;
  table.clEnqueueMapImage = enqueueMapImage;
});

}  // namespace
}  // namespace plumbcl::icd
