// Walks on a line, each with its own xorshift generator.
uint next_random(uint* state) {
  uint x = *state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return *state = x;
}

__kernel void random_walk(__global const uint* seeds, __global int* positions, int steps) {
  int walker = get_global_id(0);
  uint state = seeds[walker];
  int position = 0;
  for (int i = 0; i < steps; i++) position += (int)(next_random(&state) % 7) - 3;
  positions[walker] = position;
}
