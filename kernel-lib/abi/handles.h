// What the library can learn from an image or a sampler, which OpenCL C lets no cast reveal.
#pragma once

// Declares the address that the runtime passed for an image, for one image type: `read_only image2d_t`.
#define PLUMB_DECLARE_IMAGE_DESCRIPTOR(Image) \
  __attribute__((overloadable, const)) const __global void* __plumb_image_descriptor(Image image);

// The sampler's CLK_* bits.
__attribute__((const)) ulong __plumb_sampler_bits(sampler_t sampler);
