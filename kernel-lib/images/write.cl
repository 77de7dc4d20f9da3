// The image writes. Outside the image, where the specification leaves them undefined, they do nothing, as on GPUs.
#include "kernel-lib/images/sampling.h"

HELPER void write(Image image, int3 at, int axes, uint4 colour, Content content) {
  if (!isOutside(image, at, axes)) storePixel(image, at, colour, content);
}

#define DEFINE_COLOUR(Type, N, axes, flat, access, suffix, T, content)          \
  BUILTIN void write_image##suffix(access Type image, int##N at, T##4 colour) { \
    write(descriptorOf(image), point(at), axes, toWords(colour), content);      \
  }
#define DEFINE_COLOURS(...) \
  EACH_COLOUR_IMAGE(DEFINE_COLOUR, write_only, __VA_ARGS__) EACH_COLOUR_IMAGE(DEFINE_COLOUR, read_write, __VA_ARGS__)
EACH_COLOUR_TYPE(DEFINE_COLOURS)

#define DEFINE_DEPTH(Type, N, axes, flat, access)                               \
  BUILTIN void write_imagef(access Type image, int##N at, float depth) {        \
    write(descriptorOf(image), point(at), axes, toWords((float4)depth), kReal); \
  }
EACH_DEPTH_IMAGE(DEFINE_DEPTH, write_only)
EACH_DEPTH_IMAGE(DEFINE_DEPTH, read_write)
