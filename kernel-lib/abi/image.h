// Images and samplers as kernels see them. An image argument is the address of a PlumbImage, which never changes.
// A sampler is its CLK_* bits in 64 bits.
#pragma once

#include "kernel-lib/abi/types.h"

// The values of the CLK_* macros, which programs have compiled into them.
enum {
  kPlumbNormalizedCoordinates = 0x01,
  kPlumbAddressNone = 0x00,
  kPlumbAddressClampToEdge = 0x02,
  kPlumbAddressClamp = 0x04,
  kPlumbAddressRepeat = 0x06,
  kPlumbAddressMirroredRepeat = 0x08,
  kPlumbAddressMask = 0x0e,
  kPlumbFilterNearest = 0x10,
  kPlumbFilterLinear = 0x20,
};

// The pixel layouts that kernels handle in line, with 32-bit offsets. Their channels are linear, and are unorm8, float
// or plain integers. Any other format, and any image of 2 GiB or more, is general.
enum {
  kPlumbLayoutGeneral,
  kPlumbLayoutFourBytes,  // In any order.
  kPlumbLayoutRedByte,
  kPlumbLayoutRgbaWords,
  kPlumbLayoutRedWord,
};

enum { kPlumbNoChannel = 0xff };

struct PlumbSrgbTables {
  float to_linear[256];
  // The least linear value that each code stands for.
  float threshold[256];
};

// The axes are those of a pixel's coordinates, so the layers of an array lie along its last axis.
struct PlumbImage {
  PLUMB_GLOBAL plumb_u8* pixels;
  // The bytes from one pixel to the next along each axis.
  plumb_u64 pitch[3];
  // 1 along an axis that the image lacks.
  int size[3];
  plumb_u32 channel_order;
  // From here to the end of `channel_of` is the PlumbFormat, eight bytes on which a kernel may be specialised.
  plumb_u8 layout;
  plumb_u8 channel_bytes;
  unsigned short channel_type;
  // The channel that holds red, green, blue and alpha, or kPlumbNoChannel.
  plumb_u8 channel_of[4];
  // Null unless red, green and blue are stored as sRGB.
  const PLUMB_GLOBAL struct PlumbSrgbTables* srgb;
};
