// The median of each 3x3 window, by half a selection sort.
__kernel void median_filter(__global const uchar* in, __global uchar* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  uchar window[9];
  int count = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) window[count++] = in[(y + dy) * width + x + dx];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      if (window[j] < window[i]) {
        uchar smaller = window[j];
        window[j] = window[i];
        window[i] = smaller;
      }
    }
  }
  out[y * width + x] = window[4];
}
