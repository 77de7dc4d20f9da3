// The image formats that the device supports, and how each lays out a pixel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel-lib/abi/image.h"
#include "runtime/opencl.h"

namespace plumbcl::runtime {

class PixelFormat {
 public:
  static constexpr size_t kMaxPixelBytes = 16;
  using Pixel = std::array<std::byte, kMaxPixelBytes>;
  // Red, green, blue and alpha: integers, or the bits of floats.
  using Colour = std::array<uint32_t, 4>;

  // Whether the specification knows this combination, supported or not.
  static bool isValid(cl_image_format format);
  // Nothing unless images of this type can have it. Kernels can both read and write every supported format.
  static std::optional<PixelFormat> find(cl_image_format format, cl_mem_object_type image_type);
  static std::vector<cl_image_format> supported(cl_mem_object_type image_type);

  cl_channel_order order() const { return format_.image_channel_order; }
  cl_channel_type type() const { return format_.image_channel_data_type; }
  size_t pixelBytes() const { return channels_ * channel_bytes_; }
  bool operator==(const PixelFormat& other) const { return order() == other.order() && type() == other.type(); }

  // Whether an image of this format may be a view of one of that format.
  bool canView(const PixelFormat& other) const;

  // The application gives four floats or integers, or one float for a depth.
  Colour readColour(const void* given) const;
  // The pixel that a kernel would write.
  Pixel encode(const Colour& colour) const;

  // Fills in the fields that depend only on the format.
  void describe(PlumbImage& image) const;

 private:
  PixelFormat(cl_image_format format, std::array<uint8_t, 4> channel_of, uint8_t channels, uint8_t channel_bytes)
      : format_(format), channel_of_(channel_of), channels_(channels), channel_bytes_(channel_bytes) {}

  bool isSrgb() const { return order() == CL_sRGBA || order() == CL_sBGRA; }
  uint32_t layout() const;

  cl_image_format format_;
  std::array<uint8_t, 4> channel_of_;
  uint8_t channels_;
  uint8_t channel_bytes_;
};

}  // namespace plumbcl::runtime
