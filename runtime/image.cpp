#include "runtime/image.h"

#include <algorithm>
#include <cstring>

#include "compiler/protocol/variant.h"
#include "runtime/checker/footprint.h"

namespace plumbcl::runtime {
namespace {

struct NamedType {
  std::string_view name;
  cl_mem_object_type type;
};

constexpr NamedType kTypeNames[] = {
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D},
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D},
    {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
};

}  // namespace

Image::Image(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, PixelFormat format,
             const ImageShape& shape, void* host_pointer)
    : Memory(std::move(context), flags, std::move(properties), shape.bytes(), host_pointer),
      format_(format),
      shape_(shape) {
  if (!(flags & CL_MEM_COPY_HOST_PTR)) return;
  // Applications leave out the padding after the last row, although the specification counts it.
  const size_t last_row = (shape.size[2] - 1) * shape.slice_pitch + (shape.size[1] - 1) * shape.secondPitch();
  std::memcpy(data(), host_pointer, last_row + extentOf(shape.size).row_bytes);
}

Image::Image(Ref<Memory> parent, cl_mem_flags flags, std::vector<cl_mem_properties> properties, PixelFormat format,
             const ImageShape& shape)
    : Memory(std::move(parent), flags, std::move(properties), {0, shape.bytes()}), format_(format), shape_(shape) {}

std::string_view Image::typeName() const { return std::ranges::find(kTypeNames, type(), &NamedType::type)->name; }

bool Image::suits(std::string_view parameter_type) const {
  const NamedType* named = std::ranges::find(kTypeNames, parameter_type, &NamedType::name);
  return named == std::end(kTypeNames) || named->type == type();
}

bool Image::contains(Pixels origin, Pixels region) const {
  for (size_t axis = 0; axis < origin.size(); ++axis) {
    if (!ByteRange{origin[axis], region[axis]}.fitsIn(shape_.size[axis])) return false;
  }
  return true;
}

Location Image::locate(Pixels origin) {
  const auto& pitch = descriptor_.pitch;
  return {data() + origin[0] * pitch[0] + origin[1] * pitch[1] + origin[2] * pitch[2], pitch[1], pitch[2],
          Ref<Memory>(this)};
}

PlumbImage Image::describe() const {
  PlumbImage image{
      .pixels = reinterpret_cast<plumb_u8*>(data()),
      .pitch = {format_.pixelBytes(), shape_.secondPitch(), shape_.hasPlanes() ? shape_.slice_pitch : size()}};
  std::ranges::copy(shape_.size, image.size);
  format_.describe(image);
  if (size() > protocol::kSmallLimit) image.layout = kPlumbLayoutGeneral;
  return image;
}

void FillImage::run() {
  const PixelFormat::Pixel pixel = format_.encode(colour_);
  Fill(type(), to_, extent_, std::span(pixel).first(format_.pixelBytes())).run();
}

void FillImage::describe(Footprint& footprint) const { footprint.add(to_, extent_, Footprint::kWrite); }

}  // namespace plumbcl::runtime
