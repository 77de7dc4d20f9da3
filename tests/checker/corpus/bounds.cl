kernel void one_past_the_end(global int* out, int n) {
  int i = get_global_id(0);
  if (i < n) out[BUG ? i + 1 : i] = i;  // out-of-bounds
}

kernel void before_the_start(global int* out, global const int* in) {
  int i = get_global_id(0);
  out[i] = in[BUG ? i - 1 : max(i - 1, 0)];  // out-of-bounds
}

kernel void far_away(global int* out, global const int* in) {
  long i = get_global_id(0);
  out[i] = in[BUG ? i << 40 : i];  // out-of-bounds
}

kernel void into_another_buffer(global int* out, global const int* in) {
  long distance = BUG ? out - in : 0;
  if (get_global_id(0) == 0) out[1] = in[distance];  // out-of-bounds
}

kernel void last_byte(global int* out, global const int* in, int n) {
  global const uchar* bytes = (global const uchar*)in;
  out[get_global_id(0)] = vload4(0, bytes + 4 * n - (BUG ? 3 : 4)).x;  // out-of-bounds
}

kernel void vstore_three(global int* out, int n) {
  int i = get_global_id(0);
  if (BUG ? 3 * i < n : 3 * i + 2 < n) vstore3((int3)i, i, out);  // out-of-bounds
}

kernel void padded_vectors_over_packed_data(global int* out, global const int* in, int n) {
  int i = get_global_id(0);
  if (i >= n / 3) return;
  int3 point = BUG ? ((global const int3*)in)[i] : vload3(i, in);  // out-of-bounds
  out[i] = point.x + point.z;
}

int element(global const int* from, int index) {
  return from[index];  // out-of-bounds
}
int pair(global const int* from, int index) { return element(from, index) + element(from, index + 1); }

kernel void through_helpers(global int* out, global const int* in, int n) {
  int i = get_global_id(0);
  if (BUG || i + 1 < n) out[i] = pair(in, i);
}

kernel void chosen_pointer(global int* out, global const int* in, global const int* small) {
  int i = get_global_id(0);
  global const int* from = (BUG ? i % 2 : i < 4) ? small : in;
  out[i] = from[i];  // out-of-bounds
}

kernel void walking_pointer(global int* out, global const int* in, int n) {
  int sum = 0;
  for (global const int* p = in; BUG ? p <= in + n : p < in + n; ++p)
    sum += *p;  // out-of-bounds
  out[get_global_id(0)] = sum;
}

kernel void through_an_integer(global int* out, global const int* in, int n) {
  ulong address = (ulong)in + 4 * (get_global_id(0) + (BUG ? 100000 : 0));
  out[get_global_id(0)] = *(global const int*)address;  // out-of-bounds
}

kernel void pointer_in_an_array(global int* out, global const int* in, global const int* small) {
  int i = get_global_id(0);
  global const int* rows[2] = {in, small};
  out[i] = rows[i % 2][BUG ? i : i % 4];  // out-of-bounds
}

kernel void sub_buffer(global int* out, global const int* middle) {
  int i = get_global_id(0);
  out[i] = middle[i % (BUG ? 33 : 32)];  // out-of-bounds
}

kernel void null_argument(global int* out, global const int* none) {
  if (BUG || none) out[get_global_id(0)] = none[3];  // out-of-bounds
}

kernel void local_array(global int* out) {
  local int tile[BUG ? 63 : 64], neighbour[64];
  int l = get_local_id(0);
  neighbour[l] = l;
  tile[l] = l;  // out-of-bounds
  out[get_global_id(0)] = neighbour[l];
}

kernel void local_argument(global int* out, local int* scratch) {
  int l = get_local_id(0);
  scratch[BUG ? get_global_id(0) : l] = l;  // out-of-bounds
}

kernel void private_array(global int* out, global const int* in) {
  int window[4];
  for (int k = 0; k < (BUG ? 5 : 4); ++k)
    window[k] = in[k];  // out-of-bounds
  out[get_global_id(0)] = window[get_global_id(0) % 4];
}

kernel void private_array_at_a_constant(global int* out) {
  int pair[2] = {1, 2};
  int last = BUG ? 2 : 1;
  out[get_global_id(0)] = pair[last];  // out-of-bounds
}

void clear(int* values, int count) {
  for (int k = 0; k < count; ++k)
    values[k] = 0;  // out-of-bounds
}

kernel void scalar_as_an_array(global int* out) {
  int one;
  clear(&one, BUG ? 2 : 1);
  out[get_global_id(0)] = one;
}

constant int kWeights[3] = {1, 2, 1};

kernel void constant_table(global int* out) {
  int i = get_global_id(0);
  out[i] = kWeights[i % (BUG ? 4 : 3)];  // out-of-bounds
}

global int counters[8], other_counters[8];

kernel void program_variable(global int* out) {
  int i = get_global_id(0);
  if (i < 8) other_counters[i] = i;
  if (i < (BUG ? 9 : 8)) counters[i] = i;  // out-of-bounds
}

kernel void histogram_bin(global int* out, global const int* in, int n) {
  atomic_inc(&out[BUG ? in[get_global_id(0)] + 1 : in[get_global_id(0)]]);  // out-of-bounds
}

typedef struct {
  int values[5];
} Five;

kernel void struct_copy(global Five* out, global const Five* in, int n) {
  int i = get_global_id(0);
  if (i < n / 5) out[i] = in[BUG ? i + 1 : i];  // out-of-bounds
}

kernel void async_copy_too_long(global int* out, global const int* in) {
  local int tile[64];
  event_t copied = async_work_group_copy(tile, in, BUG ? 65 : 64, 0);  // out-of-bounds
  wait_group_events(1, &copied);
  out[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void image_write(write_only image2d_t canvas) {
  int i = get_global_id(0);
  if (i < 64) write_imagef(canvas, (int2)(i % 8 + (BUG ? 1 : 0), i / 8), 1.0f);  // out-of-bounds
}

kernel void image_read_without_addressing(global float* out, read_only image2d_t picture) {
  const sampler_t sampler = CLK_FILTER_NEAREST | (BUG ? CLK_ADDRESS_NONE : CLK_ADDRESS_CLAMP_TO_EDGE);
  out[get_global_id(0)] = read_imagef(picture, sampler, (float2)(3.5f, get_global_id(0))).x;  // out-of-bounds
}

kernel void row_of_a_table(global int* out, global const ulong* rows) {
  int i = get_global_id(0);
  global const int* row = ((global const int* global const*)rows)[i % 2];
  out[i] = row[i % (BUG ? 17 : 16)];  // out-of-bounds
}

kernel void freed_row(global int* out, global const ulong* rows) {
  global const int* row = ((global const int* global const*)rows)[BUG ? 2 : 1];
  out[get_global_id(0)] = row[0];  // use-after-free
}

kernel void freed_argument(global int* out, global const int* freed) {
  out[get_global_id(0)] = BUG ? freed[1] : 0;  // use-after-free
}

kernel void ping_pong(global int* out, global int* small, global int* spare) {
  global int *a = small, *b = spare;
  for (int i = 0; i < 3 + BUG; ++i) {
    global int* t = a;
    a = b;
    b = t;
  }
  if (get_global_id(0) == 100) a[100] = 1;  // out-of-bounds
}

void put(write_only image2d_t to, int2 p) {
  write_imagef(to, p, (float4)1);  // out-of-bounds
}

kernel void image_helper_2d(write_only image2d_t canvas) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (p.x < get_image_width(canvas) + BUG) put(canvas, p);
}
