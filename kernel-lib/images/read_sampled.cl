// The image reads that take a sampler.
#include "kernel-lib/images/sampling.h"

#define DEFINE_COLOUR(Type, N, axes, flat, Coordinate, suffix, T, content)                                \
  BUILTIN T##4 read_image##suffix(read_only Type image, sampler_t sampler, Coordinate##N at) {            \
    return FROM_WORDS_##T(sample(descriptorOf(image), bitsOf(sampler), point(at), axes, flat, content)); \
  }
#define DEFINE_COLOURS(...)                                  \
  EACH_SAMPLED_COLOUR_IMAGE(DEFINE_COLOUR, int, __VA_ARGS__) \
  EACH_SAMPLED_COLOUR_IMAGE(DEFINE_COLOUR, float, __VA_ARGS__)
EACH_COLOUR_TYPE(DEFINE_COLOURS)

#define DEFINE_DEPTH(Type, N, axes, flat, Coordinate)                                               \
  BUILTIN float read_imagef(read_only Type image, sampler_t sampler, Coordinate##N at) {            \
    return AS(float, sample(descriptorOf(image), bitsOf(sampler), point(at), axes, flat, kReal).x); \
  }
EACH_DEPTH_IMAGE(DEFINE_DEPTH, int)
EACH_DEPTH_IMAGE(DEFINE_DEPTH, float)
