// Edge strength of an 8-bit picture, with coordinates clamped to its edges.
int pixel(__global const uchar* picture, int x, int y, int width, int height) {
  return picture[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

__kernel void sobel(__global const uchar* in, __global uchar* out, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int p[3][3];
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) p[dy + 1][dx + 1] = pixel(in, x + dx, y + dy, width, height);

  int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
  int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
  out[y * width + x] = convert_uchar_sat((abs(gx) + abs(gy)) / 4);
}
