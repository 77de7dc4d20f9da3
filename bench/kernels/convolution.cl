// A square filter of any width over a padded picture.
__kernel void convolution(const __global float* input, __constant float* filter, __global float* output,
                          const int input_width, const int filter_width) {
  const int width = get_global_size(0);
  const int x = get_global_id(0);
  const int y = get_global_id(1);

  float sum = 0;
  for (int r = 0; r < filter_width; r++) {
    const int row_start = (y + r) * input_width + x;
    for (int c = 0; c < filter_width; c++) sum += filter[r * filter_width + c] * input[row_start + c];
  }
  output[y * width + x] = sum;
}
