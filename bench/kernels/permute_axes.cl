// Turns a tensor from NCHW to NHWC, finding each element's coordinates by division.
__kernel void permute_axes(__global const short* in, __global short* out, int total, int channels, int height,
                           int width) {
  int index = get_global_id(0);
  if (index >= total) return;

  int c = index % channels;
  int x = index / channels % width;
  int y = index / channels / width % height;
  int n = index / channels / width / height;
  out[index] = in[((n * channels + c) * height + y) * width + x];
}
