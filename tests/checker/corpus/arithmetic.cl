kernel void quotient(global int* out, global const int* in) {
  int i = get_global_id(0);
  if (BUG || in[i] != 0) out[i] = 100 / in[i];  // division-by-zero
}

kernel void unsigned_remainder(global uint* out, global const uint* in) {
  int i = get_global_id(0);
  out[i] = 100u % (in[i] % 7 + (BUG ? 0 : 1));  // division-by-zero
}

kernel void one_component(global int* out, int n) {
  int4 parts = (int4)n / (int4)(1, 2, BUG ? n - 128 : n, 4);  // division-by-zero
  out[get_global_id(0)] = parts.x;
}

kernel void sum(global int* out, global const int* in) {
  int i = get_global_id(0);
  out[i] = in[i] + (INT_MAX - (BUG ? 126 : 127));  // signed-overflow
}

kernel void product_widened_too_late(global long* out, global const int* in) {
  int i = get_global_id(0);
  if (i < 64) out[i] = BUG ? in[i] * 100000000 : in[i] * 100000000L;  // signed-overflow
}

kernel void negation(global int* out, int n) {
  int least = INT_MIN + n - (BUG ? 128 : 127);
  out[get_global_id(0)] = -least;  // signed-overflow
}

kernel void least_over_minus_one(global int* out, int n) {
  out[get_global_id(0)] = INT_MIN / (n - (BUG ? 129 : 130));  // signed-overflow
}

kernel void hash_in_a_signed_type(global int* out, global const int* in) {
  int hash = 17;
  for (int k = 0; k < 16; ++k)
    hash = BUG ? hash * 31 : (uint)hash * 31;  // signed-overflow
  out[get_global_id(0)] = hash;
}

kernel void huge_float(global int* out, global const int* in) {
  int i = get_global_id(0);
  out[i] = (int)(in[i] * (BUG ? 1e8f : 1e7f));  // invalid-conversion
}

kernel void negative_to_unsigned(global uint* out, global const int* in) {
  int i = get_global_id(0);
  out[i] = (uint)(in[i] - (BUG ? 1.0f : 0.99f));  // invalid-conversion
}

kernel void not_a_number(global int* out, global const int* in) {
  int i = get_global_id(0);
  out[i] = (int)sqrt(in[i] - (BUG ? 1.0f : 0.0f));  // invalid-conversion
}

kernel void rounded_without_saturation(global uchar4* out, global const int* in) {
  int i = get_global_id(0);
  float4 colour = (float4)(0, in[i] + 128.6f, 1, 2);
  out[i] = BUG ? convert_uchar4_rte(colour) : convert_uchar4(colour);  // invalid-conversion
}

kernel void vector_overflow(global int* out, global const int* in) {
  int4 v = vload4(get_global_id(0) / 4, in) * (BUG ? 1 << 25 : 1 << 24);  // signed-overflow
  out[get_global_id(0)] = v.w;
}

#define CHECKED(x) (x)

kernel void vector_in_a_macro(global int* out) {
  long2 v = (long2)(0, LONG_MAX - 127 - !BUG + get_global_id(0));
  out[get_global_id(0)] = CHECKED(++v).y;  // signed-overflow
}
