// The image reads without a sampler. Outside the image, where the specification leaves them undefined, they give the
// nearest pixel.
#include "kernel-lib/images/sampling.h"

HELPER uint4 read(Image image, int3 at, int axes, Content content) {
  return loadPixel(image, clampToImage(image, at, axes), content);
}

#define DEFINE_COLOUR(Type, N, axes, flat, access, suffix, T, content)          \
  BUILTIN T##4 read_image##suffix(access Type image, int##N at) {               \
    return FROM_WORDS_##T(read(descriptorOf(image), point(at), axes, content)); \
  }
#define DEFINE_COLOURS(...) \
  EACH_COLOUR_IMAGE(DEFINE_COLOUR, read_only, __VA_ARGS__) EACH_COLOUR_IMAGE(DEFINE_COLOUR, read_write, __VA_ARGS__)
EACH_COLOUR_TYPE(DEFINE_COLOURS)

#define DEFINE_DEPTH(Type, N, axes, flat, access)                          \
  BUILTIN float read_imagef(access Type image, int##N at) {                \
    return AS(float, read(descriptorOf(image), point(at), axes, kReal).x); \
  }
EACH_DEPTH_IMAGE(DEFINE_DEPTH, read_only)
EACH_DEPTH_IMAGE(DEFINE_DEPTH, read_write)
