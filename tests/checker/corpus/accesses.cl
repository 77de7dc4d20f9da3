kernel void vector_at_an_odd_offset(global int* out, global const int* in) {
  int4 four = BUG ? *(global const int4*)(in + 1) : vload4(0, in + 1);  // misaligned
  out[get_global_id(0)] = four.x + four.w;
}

kernel void word_in_bytes(global int* out, global const int* in) {
  global const char* bytes = (global const char*)in;
  out[get_global_id(0)] = *(global const int*)(bytes + (BUG ? 2 : 4));  // misaligned
}

kernel void long_in_local_words(global int* out, local int* scratch) {
  if (get_local_id(0) == 0) *(local long*)(scratch + (BUG ? 1 : 2)) = 5;  // misaligned
}

kernel void word_in_private_bytes(global int* out) {
  uchar bytes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  out[get_global_id(0)] = *(int*)(bytes + (BUG ? 1 : 4));  // misaligned
}

kernel void read_only_buffer(global int* out, global int* in) {
  (BUG ? in : out)[get_global_id(0)] = 1;  // read-only
}

kernel void atomic_on_a_read_only_buffer(global int* out, global int* in) {
  atomic_inc(BUG ? in : out);  // read-only
}

constant int kTable[4] = {1, 2, 3, 4};

kernel void constant_cast_away(global int* out) {
  global int* to = BUG ? (global int*)(ulong)kTable : out;
  if (get_global_id(0) == 0) to[1] = 7;  // read-only
}

typedef struct {
  int bins[4];
  int total;
} Counts;

kernel void into_the_next_member(global int* out) {
  Counts counts = {0};
  counts.bins[get_global_id(0) % (BUG ? 5 : 4)] = 1;  // out-of-bounds
  out[get_global_id(0)] = counts.total;
}

int* doubled(int value, int* room) {
  int own = 2 * value;
  *room = own;
  return BUG ? &own : room;
}

kernel void address_of_a_dead_variable(global int* out) {
  int room;
  out[get_global_id(0)] = *doubled(3, &room);  // use-after-free
}

kernel void broadcast_from_nobody(global int* out) {
  out[get_global_id(0)] = work_group_broadcast((int)get_global_id(0), 63 + BUG);  // out-of-bounds
}

void pointAt(int** to, int* room) {
  int own = *room = 5;
  *to = BUG ? &own : room;
}

kernel void dead_variable_through_a_parameter(global int* out) {
  int room, *p;
  pointAt(&p, &room);
  out[get_global_id(0)] = *p;  // use-after-free
}
