// Each work-item keeps a 4x4 block of the product in registers, and each group 64x64.
__kernel void matmul_blocked(__global const float* A, __global const float* B, __global float* C, int n) {
  __local float As[16][64], Bs[16][64];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int left = 64 * get_group_id(0), top = 64 * get_group_id(1);
  float acc[4][4] = {{0.0f}};
  for (int t = 0; t < n; t += 16) {
    for (int i = 0; i < 4; i++) {
      As[tx][ty + 16 * i] = A[(top + ty + 16 * i) * n + t + tx];
      Bs[ty][tx + 16 * i] = B[(t + ty) * n + left + tx + 16 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < 16; k++) {
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += As[k][ty + 16 * i] * Bs[k][tx + 16 * j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(top + ty + 16 * i) * n + left + tx + 16 * j] = acc[i][j];
}
