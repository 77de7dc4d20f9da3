// Gravitational acceleration from all pairs, a tile of bodies at a time. A body's w is its mass.
__kernel void nbody(__global const float4* bodies, __global float4* acceleration, int n, float softening,
                    __local float4* tile) {
  unsigned int gid = get_global_id(0);
  unsigned int lid = get_local_id(0);
  unsigned int size = get_local_size(0);
  float4 me = bodies[gid];
  float3 sum = (float3)(0.0f);

  for (int base = 0; base < n; base += size) {
    tile[lid] = bodies[base + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) {
      float3 r = tile[j].xyz - me.xyz;
      float inverse = rsqrt(dot(r, r) + softening);
      sum += r * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[gid] = (float4)(sum, 0.0f);
}
