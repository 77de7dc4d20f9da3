// What the specification says a pixel means, and images whose bytes the host can see.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tests/support/kernel.h"

namespace plumbcl::test {

// Red, green, blue and alpha. A double holds every float and every 32-bit integer.
using Colour = std::array<double, 4>;
using Triple = std::array<size_t, 3>;

struct Format : cl_image_format {
  Format(cl_channel_order order, cl_channel_type type) : cl_image_format{order, type} {}

  // The channels in storage order: "BGRA", or "L" for luminance.
  std::string channels() const;
  size_t channelBytes() const;
  size_t pixelBytes() const { return channels().size() * channelBytes(); }
  // Of the functions that read and write it: "f", "i" or "ui".
  std::string suffix() const;
  std::string name() const;

  Colour decode(const uint8_t* pixel) const;
  std::vector<uint8_t> encode(const Colour& colour) const;
  Colour border() const;

  // A colour as the four words that a kernel or a fill takes, and back.
  cl_uint4 toWords(const Colour& colour) const;
  Colour fromWords(const cl_uint4& words) const;
};

std::vector<Format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags = CL_MEM_READ_WRITE);

struct ImageType {
  cl_mem_object_type type;
  const char* name;
  // The number of coordinates, and how many of them are not a layer.
  size_t axes;
  size_t flat;
  // Turns a vector of four into its coordinates.
  const char* swizzle;

  Triple restrict(Triple size) const { return {size[0], axes > 1 ? size[1] : 1, axes > 2 ? size[2] : 1}; }
  cl_image_desc describe(Triple size) const;
};

inline constexpr ImageType kLine{CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, 1, ".x"};
inline constexpr ImageType kLineBuffer{CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 1, 1, ".x"};
inline constexpr ImageType kLines{CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 2, 1, ".xy"};
inline constexpr ImageType kPlane{CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, 2, ".xy"};
inline constexpr ImageType kPlanes{CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 3, 2, ""};
inline constexpr ImageType kVolume{CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, 3, ""};
inline constexpr ImageType kDepthPlane{CL_MEM_OBJECT_IMAGE2D, "image2d_depth_t", 2, 2, ".xy"};
inline constexpr ImageType kDepthPlanes{CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_depth_t", 3, 2, ""};
inline constexpr std::array kColourTypes = {kLine, kLineBuffer, kLines, kPlane, kPlanes, kVolume};

// Calls `visit` with each position in a box, in storage order.
template <typename Visit>
void forEachPixel(Triple size, const Visit& visit) {
  for (size_t i = 0; i < size[0] * size[1] * size[2]; ++i) {
    visit(Triple{i % size[0], i / size[0] % size[1], i / size[0] / size[1]});
  }
}

// An image in the host's memory, which lies between guard pages and ends at the second. It holds random colours in
// [0, 1] if its channels are floating-point, and random bytes otherwise.
class HostImage {
 public:
  // `padding` pixels follow each row, and as many rows each slice.
  HostImage(const ImageType& type, Format format, Triple size, size_t padding = 0);

  cl_mem get() const { return memory_; }
  const Triple& size() const { return size_; }
  size_t rowPitch() const { return description_.image_row_pitch; }
  size_t slicePitch() const { return description_.image_slice_pitch; }

  std::span<uint8_t> bytes() const { return bytes_; }
  std::vector<uint8_t> snapshot() const { return {bytes_.begin(), bytes_.end()}; }
  size_t offsetOf(Triple at) const;
  std::vector<uint8_t> pixel(Triple at) const;
  Colour colour(Triple at) const { return format_.decode(&bytes_[offsetOf(at)]); }

 private:
  Format format_;
  Triple size_;
  cl_image_desc description_;
  std::shared_ptr<void> pages_;
  std::span<uint8_t> bytes_;
  OwnedMemory buffer_;
  OwnedMemory memory_;
};

OwnedMemory createImage(cl_mem_flags flags, Format format, const cl_image_desc& description, void* host = nullptr);

using OwnedSampler = Owned<cl_sampler, clReleaseSampler>;
OwnedSampler createSampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

// Build options that define IMAGE as the type, and AT(v) as its coordinates in the vector `v`.
std::string optionsFor(const ImageType& type);

// The build options of the two executors.
inline const std::array<std::string, 2> kExecutors = {kReference, ""};

}  // namespace plumbcl::test
