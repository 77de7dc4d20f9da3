// Keeps the values above a threshold, in any order. Each group reserves its space with one global atomic.
__kernel void compact(__global const int* in, int n, int threshold, __global int* out, __global int* length) {
  __local int kept, base;
  const int gid = get_global_id(0);
  if (get_local_id(0) == 0) kept = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  int slot = -1;
  if (gid < n && in[gid] > threshold) slot = atomic_inc(&kept);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (get_local_id(0) == 0) base = atomic_add(length, kept);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (slot >= 0) out[base + slot] = in[gid];
}
