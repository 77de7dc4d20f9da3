// The block reads and writes of images in cl_intel_subgroups. They move raw words: the first coordinate counts bytes,
// each lane takes the next word of a row, and each component the next row.
#include "kernel-lib/images/sampling.h"
#include "kernel-lib/sub-group/lanes.h"

HELPER int lastWordOfRow(Image image) { return image->size[0] * (int)image->pitch[0] - 4; }

HELPER __global Word* wordAt(Image image, int x, int y) {
  return (__global Word*)(image->pixels + y * image->pitch[1] + x);
}

// Clamps to the edge.
HELPER uint readWord(Image image, int2 at) {
  if (lastWordOfRow(image) < 0) return 0;
  return *wordAt(image, clampInteger(at.x + 4 * thisLane(), 0, lastWordOfRow(image)), clampToAxis(image, at.y, 1, 2));
}

HELPER void writeWord(Image image, int2 at, uint word) {
  const int x = at.x + 4 * thisLane();
  if ((x >= 0) & (x <= lastWordOfRow(image)) & ((uint)at.y < (uint)image->size[1])) *wordAt(image, x, at.y) = word;
}

#define DEFINE_READ(N, Half, access)                                                 \
  BUILTIN uint##N intel_sub_group_block_read##N(access image2d_t image, int2 at) {   \
    return (uint##N)(intel_sub_group_block_read##Half(image, at),                    \
                     intel_sub_group_block_read##Half(image, at + (int2)(0, N / 2))); \
  }
#define DEFINE_READS(access)                                                                                     \
  BUILTIN uint intel_sub_group_block_read(access image2d_t image, int2 at) { return readWord(descriptorOf(image), at); } \
  DEFINE_READ(2, , access) DEFINE_READ(4, 2, access) DEFINE_READ(8, 4, access)
DEFINE_READS(read_only)
DEFINE_READS(read_write)

#define DEFINE_WRITE(N, Half, access)                                                          \
  BUILTIN void intel_sub_group_block_write##N(access image2d_t image, int2 at, uint##N data) { \
    intel_sub_group_block_write##Half(image, at, data.lo);                                     \
    intel_sub_group_block_write##Half(image, at + (int2)(0, N / 2), data.hi);                  \
  }
#define DEFINE_WRITES(access)                                                            \
  BUILTIN void intel_sub_group_block_write(access image2d_t image, int2 at, uint data) { \
    writeWord(descriptorOf(image), at, data);                                            \
  }                                                                                      \
  DEFINE_WRITE(2, , access) DEFINE_WRITE(4, 2, access) DEFINE_WRITE(8, 4, access)
DEFINE_WRITES(write_only)
DEFINE_WRITES(read_write)
