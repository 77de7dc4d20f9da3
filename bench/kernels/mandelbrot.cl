// Escape times.
__kernel void mandelbrot(__global int* counts, float left, float top, float step, int width, int height, int limit) {
  int px = get_global_id(0), py = get_global_id(1);
  if (px >= width || py >= height) return;

  float cr = left + px * step, ci = top + py * step;
  float zr = 0.0f, zi = 0.0f;
  int n = 0;
  while (n < limit && zr * zr + zi * zi <= 4.0f) {
    float next = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = next;
    n++;
  }
  counts[py * width + px] = n;
}
