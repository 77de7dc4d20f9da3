// A batch of 256-point transforms by Stockham's radix-2 method, a group to each.
#define N 256

inline float2 complex_product(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

__kernel void fft(__global const float2* in, __global float2* out, __constant float2* twiddles) {
  __local float2 data[N];
  const int t = get_local_id(0);
  in += get_group_id(0) * N;
  out += get_group_id(0) * N;
  data[t] = in[t];
  data[t + N / 2] = in[t + N / 2];

  for (int span = 1; span < N; span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int k = t & (span - 1);
    float2 a = data[t];
    float2 b = complex_product(data[t + N / 2], twiddles[k * (N / 2 / span)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[2 * t - k] = a + b;
    data[2 * t - k + span] = a - b;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[t] = data[t];
  out[t + N / 2] = data[t + N / 2];
}
