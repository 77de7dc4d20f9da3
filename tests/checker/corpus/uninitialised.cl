kernel void accumulator(global int* out, global const int* in) {
  int sum;
  if (!BUG) sum = 0;
  for (int k = 0; k < 4; ++k) sum += in[k];
  out[get_global_id(0)] = sum;  // uninitialized
}

kernel void set_on_one_path(global int* out, global const int* in) {
  int i = get_global_id(0), limit;
  if (in[i] > 3 || !BUG) limit = 10;
  if (i < limit) out[i] = 1;  // uninitialized
}

kernel void as_an_index(global int* out, global const int* in) {
  int i = get_global_id(0), best;
  for (int k = 0; k <= i; ++k)
    if (BUG ? in[k] > 0 : in[k] >= 0) best = k;
  out[i] = in[best];  // uninitialized
}

kernel void declared_anew_in_a_loop(global int* out) {
  for (int k = 0; k < 2; ++k) {
    int carried;
    if (k == 0 || !BUG) carried = 1;
    out[get_global_id(0)] = carried;  // uninitialized
  }
}

kernel void part_of_an_array(global int* out) {
  int values[8];
  for (int k = 0; k < (BUG ? 7 : 8); ++k) values[k] = k;
  out[get_global_id(0)] = values[get_global_id(0) % 8];  // uninitialized
}

kernel void large_array(global int* out) {
  int counts[200];
  for (int k = BUG ? 1 : 0; k < 200; ++k) counts[k] = 0;
  counts[get_global_id(0)] += 1;
  out[get_global_id(0)] = counts[get_global_id(0)];  // uninitialized
}

typedef struct {
  char tag;
  int weight;
  float position[2];
} Item;

Item make(int i) {
  Item item;
  item.tag = i;
  if (!BUG) item.weight = i;
  return item;
}

kernel void member_of_a_struct(global int* out) {
  Item item = make(get_global_id(0));
  out[get_global_id(0)] = item.tag + item.weight;  // uninitialized
}

kernel void member_by_way_of_a_buffer(global int* out, global Item* spare) {
  int i = get_global_id(0);
  if (i >= 32) return;
  local Item staged[32];
  staged[i] = make(i);
  spare[i] = staged[i];
  out[i] = spare[i].weight;  // uninitialized
}

kernel void component(global float4* out) {
  float4 colour;
  colour.xyz = 1;
  if (!BUG) colour.w = 1;
  if (get_global_id(0) < 32) out[get_global_id(0)] = colour;  // uninitialized
}

kernel void one_bit(global int* out) {
  int flags;
  flags |= 6;
  if (flags & (BUG ? 8 : 4)) out[get_global_id(0)] = 1;  // uninitialized
}

void parse(int text, int* result) {
  if (text > 0 || !BUG) *result = text;
}

kernel void left_by_a_helper(global int* out, global const int* in) {
  int parsed;
  parse(in[get_global_id(0)], &parsed);
  switch (parsed) {  // uninitialized
    case 1: out[0] = 1; break;
    case 2: out[1] = 1; break;
  }
}

int signum(int x) {
  if (x > 0) return 1;
  if (x < 0 || !BUG) return -1;
}

kernel void missing_return(global int* out, global const int* in) {
  out[get_global_id(0)] = signum(in[get_global_id(0)]);  // uninitialized
}

kernel void through_a_built_in(global float* out) {
  float angle;
  if (!BUG) angle = 1;
  out[get_global_id(0)] = sin(angle) * 2;  // uninitialized
}

kernel void halo_of_a_tile(global int* out, global const int* in) {
  local int tile[65];
  int l = get_local_id(0);
  tile[l] = in[l];
  if (!BUG && l == 0) tile[64] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[l + 1];  // uninitialized
}

kernel void left_by_the_group_before(global int* out, local int* scratch) {
  if (get_group_id(0) == 0 || !BUG) scratch[get_local_id(0)] = 1;
  out[get_global_id(0)] = scratch[get_local_id(0)];  // uninitialized
}

kernel void reduction_of_a_partial_group(global int* out, global const int* in, local int* scratch) {
  int l = get_local_id(0);
  if (l < 50 || !BUG) scratch[l] = in[l];
  for (int step = 32; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < step) scratch[l] += scratch[l + step];
  }
  if (l == 0) out[get_group_id(0)] = scratch[0];  // uninitialized
}

kernel void local_histogram(global int* out, global const int* in, local int* scratch) {
  int l = get_local_id(0);
  if (!BUG) scratch[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&scratch[in[l] % 8]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[l], scratch[l]);  // uninitialized
}

kernel void from_another_work_item(global int* out) {
  int value;
  if (get_local_id(0) == 0) value = 3;
  out[get_global_id(0)] = work_group_broadcast(value, BUG ? 1 : 0);  // uninitialized
}

kernel void from_another_lane(global int* out) {
  int value;
  if (get_sub_group_local_id() == 0) value = 3;
  out[get_global_id(0)] = sub_group_broadcast(value, BUG ? 1 : 0);  // uninitialized
}

kernel void buffer_never_written(global int* out, global int* fresh) {
  int i = get_global_id(0);
  if (!BUG) fresh[i] = 0;
  fresh[i] += i;  // uninitialized
}

kernel void buffer_half_transferred(global int* out, global const int* transferred) {
  int i = get_global_id(0);
  out[i] = transferred[i % (BUG ? 65 : 64)];  // uninitialized
}

kernel void buffer_half_mapped(global int* out, global const int* mapped) {
  int i = get_global_id(0);
  if (mapped[i % (BUG ? 65 : 64)] > 5) out[i] = 1;  // uninitialized
}

kernel void copy_of_a_half_written_buffer(global int* out, global const int* copied) {
  int i = get_global_id(0);
  out[i] = copied[i % (BUG ? 65 : 64)];  // uninitialized
}

kernel void shared_memory_half_written(global int* out, global const int* svm) {
  int i = get_global_id(0);
  out[i] = svm[i % (BUG ? 65 : 64)];  // uninitialized
}

kernel void counter_never_cleared(global int* out, global int* fresh) {
  atomic_inc(BUG ? fresh : out);  // uninitialized
}

kernel void image_never_written(global float* out, read_only image2d_t picture, read_only image2d_t canvas) {
  int2 at = (int2)(1, 2);
  out[get_global_id(0)] = BUG ? read_imagef(canvas, at).x : read_imagef(picture, at).x;  // uninitialized
}

kernel void printed(global int* out) {
  int value;
  if (!BUG) value = 1;
  if (get_global_id(0) == 0) printf("%d\n", value);  // uninitialized
}

typedef struct {
  float x, y, z;
  int tag;
} Particle;

kernel void struct_member_to_output(global Particle* out) {
  Particle p;
  p.x = p.y = p.z = 1;
  if (!BUG) p.tag = 0;
  if (get_global_id(0) < 32) out[get_global_id(0)] = p;  // uninitialized
}

kernel void struct_accumulator_to_output(global Particle* out) {
  Particle p;
  p.y = p.z = p.tag = 1;
  if (!BUG) p.x = 0;
  p.x += 1;
  if (get_global_id(0) < 32) out[get_global_id(0)] = p;  // uninitialized
}
