// Blelloch's exclusive prefix sum of each block, two elements to a work-item.
__kernel void scan(__global const uint* in, __global uint* out, __global uint* totals, __local uint* tree) {
  const int lid = get_local_id(0);
  const int n = 2 * get_local_size(0);
  const int base = get_group_id(0) * n;
  tree[2 * lid] = in[base + 2 * lid];
  tree[2 * lid + 1] = in[base + 2 * lid + 1];

  int stride = 1;
  for (int active = n >> 1; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) tree[stride * (2 * lid + 2) - 1] += tree[stride * (2 * lid + 1) - 1];
    stride <<= 1;
  }
  if (lid == 0) {
    totals[get_group_id(0)] = tree[n - 1];
    tree[n - 1] = 0;
  }
  for (int active = 1; active < n; active <<= 1) {
    stride >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) {
      int left = stride * (2 * lid + 1) - 1;
      int right = left + stride;
      uint carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[base + 2 * lid] = tree[2 * lid];
  out[base + 2 * lid + 1] = tree[2 * lid + 1];
}
