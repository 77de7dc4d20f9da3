// A seven-point stencil over the interior of a volume.
#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))

__kernel void stencil3d(float c0, float c1, __global const float* in, __global float* out, int nx, int ny, int nz) {
  const int i = get_global_id(0) + 1;
  const int j = get_global_id(1) + 1;
  const int k = get_global_id(2) + 1;
  if (i >= nx - 1 || j >= ny - 1 || k >= nz - 1) return;

  out[AT(i, j, k)] = c1 * (in[AT(i, j, k + 1)] + in[AT(i, j, k - 1)] + in[AT(i, j + 1, k)] + in[AT(i, j - 1, k)] +
                           in[AT(i + 1, j, k)] + in[AT(i - 1, j, k)]) -
                     c0 * in[AT(i, j, k)];
}
