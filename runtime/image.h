// Images. Pixels lie in rows and slices, at the pitches that the application gave, so mapping moves nothing.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "kernel-lib/abi/image.h"
#include "runtime/memory.h"
#include "runtime/pixel_format.h"
#include "runtime/transfer.h"

namespace plumbcl::runtime {

// A position or a size in pixels. As in the API's origins and regions, an array's layers lie along its last axis.
using Pixels = std::array<size_t, 3>;

struct ImageShape {
  cl_mem_object_type type = 0;
  // 1 along an axis that the type lacks.
  Pixels size{};
  size_t row_pitch = 0;
  // Zero unless hasSlices().
  size_t slice_pitch = 0;

  bool hasRows() const { return type == CL_MEM_OBJECT_IMAGE2D || hasPlanes(); }
  bool hasPlanes() const { return type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasSlices() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || hasPlanes(); }
  // Zero unless it is an array.
  size_t layers() const { return hasSlices() && type != CL_MEM_OBJECT_IMAGE3D ? size[hasPlanes() ? 2 : 1] : 0; }
  // The bytes between neighbours along the second axis: the layers of a 1D array are its slices.
  size_t secondPitch() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice_pitch : row_pitch; }
  size_t bytes() const { return hasPlanes() ? slice_pitch * size[2] : secondPitch() * size[1]; }
};

class Image final : public Memory {
 public:
  Image(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, PixelFormat format,
        const ImageShape& shape, void* host_pointer);
  // Shares the bytes of a buffer or another image.
  Image(Ref<Memory> parent, cl_mem_flags flags, std::vector<cl_mem_properties> properties, PixelFormat format,
        const ImageShape& shape);

  cl_mem_object_type type() const override { return shape_.type; }
  const PixelFormat& format() const { return format_; }
  const ImageShape& shape() const { return shape_; }
  // What a kernel receives the address of.
  const PlumbImage& descriptor() const { return descriptor_; }

  // In OpenCL C: "image2d_t".
  std::string_view typeName() const;
  // False if a parameter of this type is plainly meant for another kind of image. A typedef's name says nothing.
  bool suits(std::string_view parameter_type) const;

  bool contains(Pixels origin, Pixels region) const;
  Location locate(Pixels origin);
  Extent extentOf(Pixels region) const { return {region[0] * format_.pixelBytes(), region[1], region[2]}; }

 private:
  PlumbImage describe() const;

  PixelFormat format_;
  ImageShape shape_;
  PlumbImage descriptor_ = describe();
};

// Converts its colour only when it runs, since the caller's floating-point mode may round differently or trap.
class FillImage final : public Command {
 public:
  FillImage(Location to, Extent extent, const PixelFormat& format, const void* colour)
      : to_(std::move(to)), extent_(extent), format_(format), colour_(format.readColour(colour)) {}

  cl_command_type type() const override { return CL_COMMAND_FILL_IMAGE; }
  void run() override;
  void describe(Footprint& footprint) const override;

 private:
  Location to_;
  Extent extent_;
  PixelFormat format_;
  PixelFormat::Colour colour_;
};

}  // namespace plumbcl::runtime
