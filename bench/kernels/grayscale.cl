// Packed RGB bytes to luminance, in fixed point.
__kernel void grayscale(__global const unsigned char* rgb, __global unsigned char* gray, int width, int height) {
  int col = get_global_id(0);
  int row = get_global_id(1);
  if (col < width && row < height) {
    int at = row * width + col;
    unsigned char r = rgb[3 * at], g = rgb[3 * at + 1], b = rgb[3 * at + 2];
    gray[at] = (77 * r + 150 * g + 29 * b + 128) >> 8;
  }
}
