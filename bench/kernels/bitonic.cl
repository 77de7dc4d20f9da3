// Sorts each group's keys with a bitonic network in local memory.
__kernel void bitonic(__global const uint* in, __global uint* out, __local uint* keys) {
  const uint i = get_local_id(0);
  const uint n = get_local_size(0);
  keys[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint run = 2; run <= n; run <<= 1) {
    for (uint gap = run >> 1; gap > 0; gap >>= 1) {
      uint partner = i ^ gap;
      if (partner > i) {
        uint a = keys[i], b = keys[partner];
        bool ascending = (i & run) == 0;
        if ((a > b) == ascending) {
          keys[i] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[i];
}
