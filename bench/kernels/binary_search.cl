// The position of each query in a sorted table, or -1.
__kernel void binary_search(__global const int* table, int length, __global const int* queries, __global int* found,
                            int count) {
  int gid = get_global_id(0);
  if (gid >= count) return;

  int key = queries[gid];
  int low = 0, high = length - 1;
  while (low <= high) {
    int middle = low + (high - low) / 2;
    int value = table[middle];
    if (value == key) {
      found[gid] = middle;
      return;
    }
    if (value < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  found[gid] = -1;
}
