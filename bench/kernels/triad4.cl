// The triad of memory benchmarks, four elements to a work-item.
__kernel void triad4(__global float4* restrict a, __global const float4* restrict b, __global const float4* restrict c,
                     float scalar) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + scalar * c[i];
}
