// The image types, and the descriptor behind each.
#pragma once

#include "kernel-lib/abi/image.h"
#include "kernel-lib/support/builtin.h"

typedef const __global struct PlumbImage* Image;

// DO(type, the width of its coordinates, its axes, how many of them are not layers, ...)
#define EACH_SAMPLED_COLOUR_IMAGE(DO, ...)    \
  DO(image1d_t, , 1, 1, ##__VA_ARGS__)        \
  DO(image1d_array_t, 2, 2, 1, ##__VA_ARGS__) \
  DO(image2d_t, 2, 2, 2, ##__VA_ARGS__)       \
  DO(image2d_array_t, 4, 3, 2, ##__VA_ARGS__) \
  DO(image3d_t, 4, 3, 3, ##__VA_ARGS__)
#define EACH_COLOUR_IMAGE(DO, ...) \
  EACH_SAMPLED_COLOUR_IMAGE(DO, ##__VA_ARGS__) DO(image1d_buffer_t, , 1, 1, ##__VA_ARGS__)
#define EACH_DEPTH_IMAGE(DO, ...) \
  DO(image2d_depth_t, 2, 2, 2, ##__VA_ARGS__) DO(image2d_array_depth_t, 4, 3, 2, ##__VA_ARGS__)

// DO(the suffix of read_image and write_image, a component's type, what the image's channels hold, ...)
#define EACH_COLOUR_TYPE(DO, ...)    \
  DO(f, float, kReal, ##__VA_ARGS__) \
  DO(h, half, kReal, ##__VA_ARGS__)  \
  DO(i, int, kSigned, ##__VA_ARGS__) \
  DO(ui, uint, kUnsigned, ##__VA_ARGS__)

// The compiler replaces a call of either by its argument.
#define DECLARE_DESCRIPTOR(Type, N, axes, flat, access) \
  BUILTIN __attribute__((const)) Image __plumb_image_descriptor(access Type image);
#define DECLARE_DESCRIPTORS(access) \
  EACH_COLOUR_IMAGE(DECLARE_DESCRIPTOR, access) EACH_DEPTH_IMAGE(DECLARE_DESCRIPTOR, access)
DECLARE_DESCRIPTORS(read_only)
DECLARE_DESCRIPTORS(write_only)
DECLARE_DESCRIPTORS(read_write)
__attribute__((const)) uint __plumb_sampler_bits(sampler_t sampler);

#define descriptorOf(image) __plumb_image_descriptor(image)
#define bitsOf(sampler) __plumb_sampler_bits(sampler)

// Coordinates of any width as three, padded with zeros.
#define DEFINE_POINT(T)                                \
  HELPER T##3 point(T at) { return (T##3)(at, 0, 0); } \
  HELPER T##3 point(T##2 at) { return (T##3)(at, 0); } \
  HELPER T##3 point(T##4 at) { return at.xyz; }
DEFINE_POINT(int)
DEFINE_POINT(float)
