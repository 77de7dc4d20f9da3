// Euclid's algorithm on pairs.
__kernel void gcd(__global const uint* first, __global const uint* second, __global uint* result) {
  const uint i = get_global_id(0);
  uint a = first[i], b = second[i];
  while (b != 0) {
    uint remainder = a % b;
    a = b;
    b = remainder;
  }
  result[i] = a;
}
