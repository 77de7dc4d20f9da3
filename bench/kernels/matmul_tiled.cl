// C = A B for square matrices, through tiles in local memory.
#define TS 16

__kernel void matmul_tiled(__global const float* A, __global const float* B, __global float* C, int n) {
  __local float As[TS][TS];
  __local float Bs[TS][TS];
  int tx = get_local_id(0), ty = get_local_id(1);
  int col = TS * get_group_id(0) + tx;
  int row = TS * get_group_id(1) + ty;

  float acc = 0.0f;
  for (int t = 0; t < n; t += TS) {
    As[ty][tx] = A[row * n + t + tx];
    Bs[ty][tx] = B[(t + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TS; ++k) acc += As[ty][k] * Bs[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[row * n + col] = acc;
}
