#include "runtime/pixel_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>

#include "runtime/srgb.h"

namespace plumbcl::runtime {
namespace {

struct ChannelType {
  cl_channel_type name;
  uint8_t bytes;
};

// Those that hold reals come first.
constexpr ChannelType kTypes[] = {
    {CL_UNORM_INT8, 1},   {CL_SNORM_INT8, 1},    {CL_SNORM_INT16, 2},    {CL_HALF_FLOAT, 2},
    {CL_UNORM_INT16, 2},  {CL_FLOAT, 4},         {CL_SIGNED_INT8, 1},    {CL_SIGNED_INT16, 2},
    {CL_SIGNED_INT32, 4}, {CL_UNSIGNED_INT8, 1}, {CL_UNSIGNED_INT16, 2}, {CL_UNSIGNED_INT32, 4},
};
constexpr std::span<const ChannelType> kAllTypes = kTypes;
constexpr std::span<const ChannelType> kRealTypes = kAllTypes.first(6);
constexpr std::span<const ChannelType> kSrgbTypes = kRealTypes.first(1);
constexpr std::span<const ChannelType> kDepthTypes = kRealTypes.last(2);

struct ChannelOrder {
  cl_channel_order name;
  uint8_t channels;
  std::array<uint8_t, 4> channel_of;
  std::span<const ChannelType> types;
};

constexpr uint8_t kNone = kPlumbNoChannel;
constexpr ChannelOrder kOrders[] = {
    {CL_RGBA, 4, {0, 1, 2, 3}, kAllTypes},
    {CL_BGRA, 4, {2, 1, 0, 3}, kAllTypes},
    {CL_ARGB, 4, {1, 2, 3, 0}, kAllTypes},
    {CL_ABGR, 4, {3, 2, 1, 0}, kAllTypes},
    {CL_R, 1, {0, kNone, kNone, kNone}, kAllTypes},
    {CL_A, 1, {kNone, kNone, kNone, 0}, kAllTypes},
    {CL_RG, 2, {0, 1, kNone, kNone}, kAllTypes},
    {CL_RA, 2, {0, kNone, kNone, 1}, kAllTypes},
    {CL_INTENSITY, 1, {0, 0, 0, 0}, kRealTypes},
    {CL_LUMINANCE, 1, {0, 0, 0, kNone}, kRealTypes},
    {CL_DEPTH, 1, {0, kNone, kNone, kNone}, kDepthTypes},
    {CL_sRGBA, 4, {0, 1, 2, 3}, kSrgbTypes},
    {CL_sBGRA, 4, {2, 1, 0, 3}, kSrgbTypes},
};

bool suits(const ChannelOrder& order, cl_mem_object_type image_type) {
  return order.name != CL_DEPTH || image_type == CL_MEM_OBJECT_IMAGE2D || image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

// Scales 1 to `high`, rounds to nearest even and saturates. NaN gives zero.
int32_t toNormalized(float x, float low, float high) {
  return std::isnan(x) ? 0 : static_cast<int32_t>(std::nearbyint(std::clamp(x * high, low, high)));
}

uint32_t encodeChannel(uint32_t word, cl_channel_type type) {
  const auto real = std::bit_cast<float>(word);
  switch (type) {
    case CL_UNORM_INT8: return toNormalized(real, 0, UINT8_MAX);
    case CL_UNORM_INT16: return toNormalized(real, 0, UINT16_MAX);
    case CL_SNORM_INT8: return toNormalized(real, INT8_MIN, INT8_MAX);
    case CL_SNORM_INT16: return toNormalized(real, INT16_MIN, INT16_MAX);
    case CL_HALF_FLOAT: return cl_half_from_float(real, CL_HALF_RTE);
    case CL_SIGNED_INT8: return std::clamp<int32_t>(word, INT8_MIN, INT8_MAX);
    case CL_SIGNED_INT16: return std::clamp<int32_t>(word, INT16_MIN, INT16_MAX);
    case CL_UNSIGNED_INT8: return std::min<uint32_t>(word, UINT8_MAX);
    case CL_UNSIGNED_INT16: return std::min<uint32_t>(word, UINT16_MAX);
    default: return word;
  }
}

}  // namespace

bool PixelFormat::isValid(cl_image_format format) {
  const auto [order, type] = format;
  const bool is_rgb = order == CL_RGB || order == CL_RGBx;
  if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010) return is_rgb;
  if (type == CL_UNORM_INT_101010_2) return order == CL_RGBA;
  // Otherwise, three channels would not make a power of two.
  const bool is_known_order = order >= CL_R && order <= CL_ABGR && order != CL_DEPTH_STENCIL && order != CL_RGB;
  return is_known_order && std::ranges::count(kTypes, type, &ChannelType::name) != 0;
}

std::optional<PixelFormat> PixelFormat::find(cl_image_format format, cl_mem_object_type image_type) {
  const auto* order = std::ranges::find(kOrders, format.image_channel_order, &ChannelOrder::name);
  if (order == std::end(kOrders) || !suits(*order, image_type)) return std::nullopt;
  const auto type = std::ranges::find(order->types, format.image_channel_data_type, &ChannelType::name);
  if (type == order->types.end()) return std::nullopt;
  return PixelFormat(format, order->channel_of, order->channels, type->bytes);
}

std::vector<cl_image_format> PixelFormat::supported(cl_mem_object_type image_type) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kOrders) {
    if (!suits(order, image_type)) continue;
    for (const ChannelType& type : order.types) formats.push_back({order.name, type.name});
  }
  return formats;
}

// That leaves sRGB and linear views of one another, and a depth and a red one.
bool PixelFormat::canView(const PixelFormat& other) const {
  return type() == other.type() && channel_of_ == other.channel_of_;
}

PixelFormat::Colour PixelFormat::readColour(const void* given) const {
  Colour colour{};
  std::memcpy(colour.data(), given, order() == CL_DEPTH ? sizeof(float) : sizeof colour);
  return colour;
}

PixelFormat::Pixel PixelFormat::encode(const Colour& colour) const {
  Pixel pixel{};
  // Red goes last, since the one channel of luminance and intensity takes it.
  for (int component = 3; component >= 0; --component) {
    if (channel_of_[component] == kNone) continue;
    const uint32_t bits = isSrgb() && component < 3 ? encodeSrgb(std::bit_cast<float>(colour[component]))
                                                    : encodeChannel(colour[component], type());
    std::memcpy(&pixel[channel_of_[component] * channel_bytes_], &bits, channel_bytes_);
  }
  return pixel;
}

uint32_t PixelFormat::layout() const {
  const bool is_red = order() == CL_R || order() == CL_DEPTH;
  if (channel_bytes_ == 4) {
    if (order() == CL_RGBA) return kPlumbLayoutRgbaWords;
    if (is_red) return kPlumbLayoutRedWord;
  }
  if (channel_bytes_ == 1 && type() != CL_SNORM_INT8 && !isSrgb()) {
    if (channels_ == 4) return kPlumbLayoutFourBytes;
    if (is_red) return kPlumbLayoutRedByte;
  }
  return kPlumbLayoutGeneral;
}

void PixelFormat::describe(PlumbImage& image) const {
  image.layout = layout();
  image.channel_order = order();
  image.channel_type = type();
  image.channel_bytes = channel_bytes_;
  std::ranges::copy(channel_of_, image.channel_of);
  image.srgb = isSrgb() ? &srgbTables() : nullptr;
}

}  // namespace plumbcl::runtime
