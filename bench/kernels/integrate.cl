// The midpoint rule for 4 / (1 + x^2), with a run of intervals for each work-item.
__kernel void integrate(__global float* sums, int per_item, int intervals) {
  int start = get_global_id(0) * per_item;
  int end = min(start + per_item, intervals);
  float step = 1.0f / intervals, sum = 0.0f;
  for (int i = start; i < end; i++) {
    float x = (i + 0.5f) * step;
    sum += 4.0f / (1.0f + x * x);
  }
  sums[get_global_id(0)] = sum;
}
