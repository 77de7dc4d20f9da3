// C = A B, a work-item to an element.
__kernel void matmul_naive(const int M, const int N, const int K, const __global float* A, const __global float* B,
                           __global float* C) {
  const int col = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= M || col >= N) return;

  float sum = 0.0f;
  for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + col];
  C[row * N + col] = sum;
}
