// The counter-based random numbers Philox 4x32-10.
__kernel void philox(__global uint4* out, uint2 key) {
  uint4 x = (uint4)((uint)get_global_id(0), 0, 0, 0);
  for (int i = 0; i < 10; i++) {
    x = (uint4)(mul_hi(0xcd9e8d57u, x.z) ^ x.y ^ key.x, 0xcd9e8d57u * x.z, mul_hi(0xd2511f53u, x.x) ^ x.w ^ key.y,
                0xd2511f53u * x.x);
    key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
  }
  out[get_global_id(0)] = x;
}
