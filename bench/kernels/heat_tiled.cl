// Heat flow on a chip, from a tile with a halo in local memory. The edges are insulated.
#define TILE 16

__kernel void heat_tiled(__global const float* temp, __global const float* power, __global float* next, int cols,
                         int rows, float rate) {
  __local float tile[TILE + 2][TILE + 2];
  int tx = get_local_id(0), ty = get_local_id(1);
  int x = get_group_id(0) * TILE + tx, y = get_group_id(1) * TILE + ty;
  int cx = min(x, cols - 1), cy = min(y, rows - 1);

  tile[ty + 1][tx + 1] = temp[cy * cols + cx];
  if (tx == 0) tile[ty + 1][0] = temp[cy * cols + max(x - 1, 0)];
  if (tx == TILE - 1) tile[ty + 1][TILE + 1] = temp[cy * cols + min(x + 1, cols - 1)];
  if (ty == 0) tile[0][tx + 1] = temp[max(y - 1, 0) * cols + cx];
  if (ty == TILE - 1) tile[TILE + 1][tx + 1] = temp[min(y + 1, rows - 1) * cols + cx];
  barrier(CLK_LOCAL_MEM_FENCE);

  if (x < cols && y < rows) {
    float here = tile[ty + 1][tx + 1];
    float around = tile[ty][tx + 1] + tile[ty + 2][tx + 1] + tile[ty + 1][tx] + tile[ty + 1][tx + 2];
    next[y * cols + x] = here + rate * (around - 4.0f * here + power[y * cols + x]);
  }
}
