// Counts the points inside a circle, and finds the farthest of them.
__kernel void count_hits(__global const int2* points, int radius2, __global int* count, __global int* farthest) {
  int2 p = points[get_global_id(0)];
  int distance2 = p.x * p.x + p.y * p.y;
  if (distance2 <= radius2) {
    atomic_inc(count);
    atomic_max(farthest, distance2);
  }
}
