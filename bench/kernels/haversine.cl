// The angle between each place and an origin, all given as latitude and longitude in degrees.
__kernel void haversine(__global const float2* places, float2 origin, __global float* angle) {
  size_t i = get_global_id(0);
  float2 from = radians(origin), to = radians(places[i]);
  float half_north = sin((to.x - from.x) / 2), half_east = sin((to.y - from.y) / 2);
  float h = half_north * half_north + cos(from.x) * cos(to.x) * half_east * half_east;
  angle[i] = 2 * atan2(sqrt(h), sqrt(1 - h));
}
