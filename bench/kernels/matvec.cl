// y = M x, a work-item to a row.
__kernel void matvec(const __global float* matrix, const __global float* x, uint width, uint height,
                     __global float* y) {
  uint r = get_global_id(0);
  if (r < height) {
    const __global float* row = matrix + r * width;
    float dot_product = 0;
    for (uint c = 0; c < width; ++c) dot_product += row[c] * x[c];
    y[r] = dot_product;
  }
}
