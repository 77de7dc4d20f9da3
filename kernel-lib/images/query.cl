// The image queries.
#include "kernel-lib/images/types.h"

#define DEFINE_QUERY(Result, name, Type, value)     \
  BUILTIN Result name(Type handle) {                \
    const Image image = descriptorOf(handle);       \
    return value;                                   \
  }

#define DEFINE_COMMON(Type, N, axes, flat, access)                                  \
  DEFINE_QUERY(int, get_image_width, access Type, image->size[0])                   \
  DEFINE_QUERY(int, get_image_channel_data_type, access Type, image->channel_type)  \
  DEFINE_QUERY(int, get_image_channel_order, access Type, image->channel_order)

#define DEFINE_PLANE(Type)                                  \
  DEFINE_QUERY(int, get_image_height, Type, image->size[1]) \
  DEFINE_QUERY(int2, get_image_dim, Type, (int2)(image->size[0], image->size[1]))

#define DEFINE_VOLUME(Type)                                 \
  DEFINE_QUERY(int, get_image_height, Type, image->size[1]) \
  DEFINE_QUERY(int, get_image_depth, Type, image->size[2])  \
  DEFINE_QUERY(int4, get_image_dim, Type, (int4)(image->size[0], image->size[1], image->size[2], 0))

#define DEFINE_ARRAY(Type, axis) DEFINE_QUERY(size_t, get_image_array_size, Type, image->size[axis])

#define DEFINE_QUERIES(access)               \
  EACH_COLOUR_IMAGE(DEFINE_COMMON, access)   \
  EACH_DEPTH_IMAGE(DEFINE_COMMON, access)    \
  DEFINE_PLANE(access image2d_t)             \
  DEFINE_PLANE(access image2d_depth_t)       \
  DEFINE_PLANE(access image2d_array_t)       \
  DEFINE_PLANE(access image2d_array_depth_t) \
  DEFINE_VOLUME(access image3d_t)            \
  DEFINE_ARRAY(access image1d_array_t, 1)    \
  DEFINE_ARRAY(access image2d_array_t, 2)    \
  DEFINE_ARRAY(access image2d_array_depth_t, 2)
DEFINE_QUERIES(read_only)
DEFINE_QUERIES(write_only)
DEFINE_QUERIES(read_write)
