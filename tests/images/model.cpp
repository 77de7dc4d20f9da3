#include "tests/images/model.h"

#include <CL/cl_half.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

namespace plumbcl::test {
namespace {

struct Channel {
  const char* name;
  size_t bytes;
  // Of the stored integer; both zero for floating point.
  double lowest;
  double highest;
  bool normalized;
};

const Channel& channelOf(const Format& format) {
  static const std::map<cl_channel_type, Channel> channels = {
      {CL_UNORM_INT8, {"unorm8", 1, 0, UINT8_MAX, true}},
      {CL_UNORM_INT16, {"unorm16", 2, 0, UINT16_MAX, true}},
      {CL_SNORM_INT8, {"snorm8", 1, INT8_MIN, INT8_MAX, true}},
      {CL_SNORM_INT16, {"snorm16", 2, INT16_MIN, INT16_MAX, true}},
      {CL_UNSIGNED_INT8, {"uint8", 1, 0, UINT8_MAX}},
      {CL_UNSIGNED_INT16, {"uint16", 2, 0, UINT16_MAX}},
      {CL_UNSIGNED_INT32, {"uint32", 4, 0, UINT32_MAX}},
      {CL_SIGNED_INT8, {"int8", 1, INT8_MIN, INT8_MAX}},
      {CL_SIGNED_INT16, {"int16", 2, INT16_MIN, INT16_MAX}},
      {CL_SIGNED_INT32, {"int32", 4, INT32_MIN, INT32_MAX}},
      {CL_HALF_FLOAT, {"half", 2}},
      {CL_FLOAT, {"float", 4}},
  };
  return channels.at(format.image_channel_data_type);
}

bool isSrgb(const Format& format, char channel) {
  return (format.image_channel_order == CL_sRGBA || format.image_channel_order == CL_sBGRA) && channel != 'A';
}

// The components that a channel feeds. It is written from the first.
std::vector<int> componentsOf(char channel) {
  if (channel == 'I') return {0, 1, 2, 3};
  if (channel == 'L') return {0, 1, 2};
  return {static_cast<int>(std::string_view("RGBA").find(channel))};
}

double decodeChannel(const Channel& channel, uint32_t bits, bool srgb) {
  if (channel.highest == 0) return channel.bytes == 2 ? cl_half_to_float(bits) : std::bit_cast<float>(bits);
  const double integer = bits > channel.highest ? bits + 2 * channel.lowest : bits;
  if (!channel.normalized) return integer;
  const double c = std::max(integer / channel.highest, -1.0);
  return static_cast<float>(!srgb ? c : c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
}

uint32_t encodeChannel(const Channel& channel, double value, bool srgb) {
  const auto real = static_cast<float>(value);
  if (channel.highest == 0) {
    return channel.bytes == 2 ? cl_half_from_float(real, CL_HALF_RTE) : std::bit_cast<uint32_t>(real);
  }
  if (std::isnan(value)) return 0;
  if (srgb) {
    value = 255 * (value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
  } else if (channel.normalized) {
    value = real * static_cast<float>(channel.highest);
  }
  return std::llrint(std::clamp(value, channel.lowest, channel.highest));
}

}  // namespace

std::string Format::channels() const {
  static const std::map<cl_channel_order, std::string> orders = {
      {CL_R, "R"},       {CL_A, "A"},        {CL_RG, "RG"},      {CL_RA, "RA"},       {CL_RGBA, "RGBA"},
      {CL_BGRA, "BGRA"}, {CL_ARGB, "ARGB"},  {CL_ABGR, "ABGR"},  {CL_INTENSITY, "I"}, {CL_LUMINANCE, "L"},
      {CL_DEPTH, "R"},   {CL_sRGBA, "RGBA"}, {CL_sBGRA, "BGRA"},
  };
  return orders.at(image_channel_order);
}

size_t Format::channelBytes() const { return channelOf(*this).bytes; }

std::string Format::suffix() const {
  const Channel& channel = channelOf(*this);
  return channel.normalized || channel.highest == 0 ? "f" : channel.lowest < 0 ? "i" : "ui";
}

std::string Format::name() const { return (isSrgb(*this, 'R') ? "s" : "") + channels() + ' ' + channelOf(*this).name; }

Colour Format::decode(const uint8_t* pixel) const {
  Colour colour = {0, 0, 0, 1};
  for (const char channel : channels()) {
    uint32_t bits = 0;
    std::memcpy(&bits, pixel, channelBytes());
    pixel += channelBytes();
    const double value = decodeChannel(channelOf(*this), bits, isSrgb(*this, channel));
    for (const int component : componentsOf(channel)) colour[component] = value;
  }
  return colour;
}

std::vector<uint8_t> Format::encode(const Colour& colour) const {
  std::vector<uint8_t> pixel;
  for (const char channel : channels()) {
    const uint32_t bits = encodeChannel(channelOf(*this), colour[componentsOf(channel)[0]], isSrgb(*this, channel));
    for (size_t byte = 0; byte < channelBytes(); ++byte) pixel.push_back(bits >> 8 * byte);
  }
  return pixel;
}

Colour Format::border() const { return {0, 0, 0, channels().find_first_of("AI") == std::string::npos ? 1.0 : 0.0}; }

cl_uint4 Format::toWords(const Colour& colour) const {
  cl_uint4 words;
  for (int i = 0; i < 4; ++i) {
    words.s[i] = suffix() == "f" ? std::bit_cast<uint32_t>(static_cast<float>(colour[i])) : std::llrint(colour[i]);
  }
  return words;
}

Colour Format::fromWords(const cl_uint4& words) const {
  const Format wide(CL_RGBA, suffix() == "f" ? CL_FLOAT : suffix() == "i" ? CL_SIGNED_INT32 : CL_UNSIGNED_INT32);
  return wide.decode(reinterpret_cast<const uint8_t*>(&words));
}

std::vector<Format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(session().context, flags, type, 0, nullptr, &count), "clGetSupportedImageFormats");
  std::vector<Format> formats(count, {0, 0});
  check(clGetSupportedImageFormats(session().context, flags, type, count, formats.data(), nullptr),
        "clGetSupportedImageFormats");
  return formats;
}

cl_image_desc ImageType::describe(Triple size) const {
  return {.image_type = type,
          .image_width = size[0],
          .image_height = flat > 1 ? size[1] : 0,
          .image_depth = flat > 2 ? size[2] : 0,
          .image_array_size = axes > flat ? size[flat] : 0};
}

HostImage::HostImage(const ImageType& type, Format format, Triple size, size_t padding)
    : format_(format), size_(type.restrict(size)), description_(type.describe(size)) {
  const size_t row_pitch = (size_[0] + padding) * format.pixelBytes();
  description_.image_row_pitch = row_pitch;
  const bool has_slices = type.axes > 2 || type.axes > type.flat;
  if (has_slices) description_.image_slice_pitch = row_pitch * ((type.flat > 1 ? size_[1] : 1) + padding);
  const size_t total = has_slices ? slicePitch() * size_[type.axes - 1] : row_pitch * size_[1];

  constexpr size_t kPage = 4096;
  const size_t usable = (total + kPage - 1) / kPage * kPage;
  auto* start = static_cast<uint8_t*>(mmap(nullptr, usable + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mprotect(start + kPage, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  pages_.reset(start, [usable](void* pages) { munmap(pages, usable + 2 * kPage); });
  bytes_ = {start + kPage + usable - total, total};

  std::mt19937 random(total);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  const Channel& channel = channelOf(format);
  for (size_t i = 0; i < total; i += channel.bytes) {
    const uint32_t bits = channel.highest == 0 ? encodeChannel(channel, random() * 0x1p-32, false) : random();
    std::memcpy(&bytes_[i], &bits, channel.bytes);
  }

  if (type.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    memory_ = createImage(CL_MEM_USE_HOST_PTR, format, description_, bytes_.data());
    return;
  }
  buffer_ = OwnedMemory(clCreateBuffer(session().context, CL_MEM_USE_HOST_PTR, total, bytes_.data(), nullptr));
  description_.buffer = buffer_;
  description_.image_row_pitch = 0;
  memory_ = createImage(0, format, description_);
}

size_t HostImage::offsetOf(Triple at) const {
  const size_t second_pitch = description_.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slicePitch() : rowPitch();
  return at[0] * format_.pixelBytes() + at[1] * second_pitch + at[2] * slicePitch();
}

std::vector<uint8_t> HostImage::pixel(Triple at) const {
  const auto bytes = bytes_.subspan(offsetOf(at), format_.pixelBytes());
  return {bytes.begin(), bytes.end()};
}

OwnedMemory createImage(cl_mem_flags flags, Format format, const cl_image_desc& description, void* host) {
  cl_int code = CL_SUCCESS;
  OwnedMemory image(clCreateImage(session().context, flags, &format, &description, host, &code));
  check(code, "clCreateImage");
  return image;
}

OwnedSampler createSampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                              normalized,
                                              CL_SAMPLER_ADDRESSING_MODE,
                                              addressing,
                                              CL_SAMPLER_FILTER_MODE,
                                              filter,
                                              0};
  cl_int code = CL_SUCCESS;
  OwnedSampler sampler(clCreateSamplerWithProperties(session().context, properties, &code));
  check(code, "clCreateSamplerWithProperties");
  return sampler;
}

std::string optionsFor(const ImageType& type) {
  return std::string("-cl-std=CL3.0 -DIMAGE=") + type.name + " -DAT(v)=(v)" + type.swizzle;
}

}  // namespace plumbcl::test
