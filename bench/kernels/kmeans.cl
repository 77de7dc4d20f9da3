// Assigns each point to its nearest centre. Points are stored feature by feature.
__kernel void kmeans(__global float* features, __global float* centres, __global int* membership, int points,
                     int clusters, int dimensions) {
  unsigned int point = get_global_id(0);
  if (point < points) {
    int nearest = 0;
    float least = FLT_MAX;
    for (int c = 0; c < clusters; c++) {
      float distance2 = 0;
      for (int d = 0; d < dimensions; d++) {
        float delta = features[d * points + point] - centres[c * dimensions + d];
        distance2 += delta * delta;
      }
      if (distance2 < least) {
        least = distance2;
        nearest = c;
      }
    }
    membership[point] = nearest;
  }
}
