// Conway's game of life on a torus as large as the range.
__kernel void life(__global const int* cells, __global int* next) {
  uint x = get_global_id(0), y = get_global_id(1);
  uint w = get_global_size(0), h = get_global_size(1);
  uint left = (x + w - 1) % w, right = (x + 1) % w;
  uint up = (y + h - 1) % h, down = (y + 1) % h;

  int neighbours = cells[up * w + left] + cells[up * w + x] + cells[up * w + right] + cells[y * w + left] +
                   cells[y * w + right] + cells[down * w + left] + cells[down * w + x] + cells[down * w + right];
  next[y * w + x] = neighbours == 3 || (neighbours == 2 && cells[y * w + x]);
}
