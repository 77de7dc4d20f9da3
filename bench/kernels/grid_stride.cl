// A leaky rectifier over any number of elements, with a fixed number of work-items.
__kernel void grid_stride(__global const float* in, __global float* out, float slope, unsigned int n) {
  for (unsigned int i = get_global_id(0); i < n; i += get_global_size(0)) {
    float x = in[i];
    out[i] = x > 0.0f ? x : slope * x;
  }
}
