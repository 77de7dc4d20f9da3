// Adds weights to cells, with the compare-and-exchange loop that stands in for a float atomic.
void add_float(volatile __global float* cell, float amount) {
  union {
    unsigned int bits;
    float value;
  } seen, sum;
  do {
    seen.value = *cell;
    sum.value = seen.value + amount;
  } while (atomic_cmpxchg((volatile __global unsigned int*)cell, seen.bits, sum.bits) != seen.bits);
}

__kernel void scatter_add(__global const int* cell_of, __global const float* weight, __global float* cells, int n) {
  int i = get_global_id(0);
  if (i < n) add_float(&cells[cell_of[i]], weight[i]);
}
