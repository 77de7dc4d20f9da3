// Rotates a picture about its centre, with bilinear filtering and a black border.
__kernel void image_rotate(read_only image2d_t in, write_only image2d_t out, float sine, float cosine) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  int x = get_global_id(0), y = get_global_id(1);
  float2 p = ((float2)(x, y) + 0.5f) / convert_float2(get_image_dim(out)) - 0.5f;
  float2 source = (float2)(cosine * p.x - sine * p.y, sine * p.x + cosine * p.y) + 0.5f;
  write_imagef(out, (int2)(x, y), read_imagef(in, sampler, source));
}
