// A sparse matrix in compressed rows times a vector, a work-item to a row.
__kernel void spmv_csr(__global const float* restrict values, __global const int* restrict columns,
                       __global const int* restrict row_start, __global const float* restrict x, const int rows,
                       __global float* restrict y) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = row_start[row]; j < row_start[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}
