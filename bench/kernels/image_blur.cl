// One pass of a Gaussian blur over an 8-bit picture.
__constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void image_blur(__read_only image2d_t in, __write_only image2d_t out, __constant float* weights, int radius) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x >= get_image_width(out) || at.y >= get_image_height(out)) return;

  float4 sum = (float4)(0.0f);
  for (int i = -radius; i <= radius; i++) sum += weights[i + radius] * read_imagef(in, sampler, at + (int2)(i, 0));
  write_imagef(out, at, sum);
}
