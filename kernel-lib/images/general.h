// Loads and stores a pixel of any format, out of line and a channel at a time.
#pragma once

#include "kernel-lib/images/types.h"

// An image in the application's memory may start anywhere.
typedef ushort __attribute__((aligned(1))) HalfWord;
typedef uint __attribute__((aligned(1))) Word;
typedef uint4 __attribute__((aligned(1))) FourWords;

HELPER int clampInteger(int x, int low, int high) {
  return __builtin_elementwise_max(__builtin_elementwise_min(x, high), low);
}

// Scales 1 to `high`, rounds to nearest even and saturates. NaN gives zero.
HELPER int toNormalized(float x, float low, float high) {
  const float scaled = (low == 0 || x == x ? x : 0) * high;
  const float raised = scaled > low ? scaled : low;
  return (int)__builtin_elementwise_roundeven(raised < high ? raised : high);
}

HELPER float fromSignedNormalized(int x, int high) { return (float)__builtin_elementwise_max(x, -high) / high; }

HELPER __global uchar* pixelAnywhere(Image image, int x, int y, int z) {
  return image->pixels + z * image->pitch[2] + y * image->pitch[1] + x * image->pitch[0];
}

HELPER uint decodeChannel(uint bits, uint type) {
  switch (type) {
    case CLK_UNORM_INT8: return AS(uint, (float)(uchar)bits / UCHAR_MAX);
    case CLK_UNORM_INT16: return AS(uint, (float)(ushort)bits / USHRT_MAX);
    case CLK_SNORM_INT8: return AS(uint, fromSignedNormalized((char)bits, CHAR_MAX));
    case CLK_SNORM_INT16: return AS(uint, fromSignedNormalized((short)bits, SHRT_MAX));
    case CLK_HALF_FLOAT: return AS(uint, (float)AS(half, (ushort)bits));
    case CLK_SIGNED_INT8: return (char)bits;
    case CLK_SIGNED_INT16: return (short)bits;
    default: return bits;
  }
}

HELPER uint encodeChannel(uint word, uint type) {
  const float real = AS(float, word);
  switch (type) {
    case CLK_UNORM_INT8: return toNormalized(real, 0, UCHAR_MAX);
    case CLK_UNORM_INT16: return toNormalized(real, 0, USHRT_MAX);
    case CLK_SNORM_INT8: return toNormalized(real, CHAR_MIN, CHAR_MAX);
    case CLK_SNORM_INT16: return toNormalized(real, SHRT_MIN, SHRT_MAX);
    case CLK_HALF_FLOAT: return AS(ushort, (half)real);
    case CLK_SIGNED_INT8: return clampInteger(word, CHAR_MIN, CHAR_MAX);
    case CLK_SIGNED_INT16: return clampInteger(word, SHRT_MIN, SHRT_MAX);
    case CLK_UNSIGNED_INT8: return __builtin_elementwise_min(word, (uint)UCHAR_MAX);
    case CLK_UNSIGNED_INT16: return __builtin_elementwise_min(word, (uint)USHRT_MAX);
    default: return word;
  }
}

// The last code whose threshold is reached. NaN reaches none.
HELPER uint encodeSrgb(float linear, const __global struct PlumbSrgbTables* tables) {
  uint code = 0;
#pragma nounroll
  for (uint step = 128; step > 0; step /= 2) code += linear >= tables->threshold[code + step] ? step : 0;
  return code;
}

// The compiler inlines the rest once it knows the image's format.

SLOW_PATH uint loadComponent(Image image, const __global uchar* pixel, uint channel, bool is_colour, uint missing) {
  if (channel == kPlumbNoChannel) return missing;
  const uint bytes = image->channel_bytes;
  const __global uchar* from = pixel + channel * bytes;
  const uint bits = bytes == 1 ? *from : bytes == 2 ? *(__global HalfWord*)from : *(__global Word*)from;
  const bool is_srgb = is_colour && bytes == 1 && image->srgb;
  return is_srgb ? AS(uint, image->srgb->to_linear[bits]) : decodeChannel(bits, image->channel_type);
}

// A missing alpha is `opaque`.
SLOW_PATH uint4 loadGeneral(Image image, int x, int y, int z, uint opaque) {
  const __global uchar* pixel = pixelAnywhere(image, x, y, z);
#define COMPONENT(index, missing) loadComponent(image, pixel, image->channel_of[index], index < 3, missing)
  return (uint4)(COMPONENT(0, 0), COMPONENT(1, 0), COMPONENT(2, 0), COMPONENT(3, opaque));
#undef COMPONENT
}

SLOW_PATH void storeComponent(Image image, __global uchar* pixel, uint channel, bool is_colour, uint word) {
  const uint bytes = image->channel_bytes;
  const bool is_srgb = is_colour && bytes == 1 && image->srgb;
  const uint bits = is_srgb ? encodeSrgb(AS(float, word), image->srgb) : encodeChannel(word, image->channel_type);
  __global uchar* to = pixel + channel * bytes;
  if (bytes == 1) {
    *to = bits;
  } else if (bytes == 2) {
    *(__global HalfWord*)to = bits;
  } else {
    *(__global Word*)to = bits;
  }
}

SLOW_PATH void storeGeneral(Image image, int x, int y, int z, uint4 colour) {
  __global uchar* pixel = pixelAnywhere(image, x, y, z);
#pragma unroll
  for (int component = 0; component < 4; ++component) {
    const uint channel = image->channel_of[component];
    // The one channel of luminance and intensity takes red.
    if (channel == kPlumbNoChannel || (component > 0 && channel == image->channel_of[0])) continue;
    storeComponent(image, pixel, channel, component < 3, colour[component]);
  }
}
