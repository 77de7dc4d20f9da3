// Kernels with no bug, of the shapes that tempt a checker to find one.

typedef struct {
  char tag;
  double weight;
  float3 position;
  int unused[3];
} Padded;

kernel void padding_and_unused_members(global Padded* fresh, global int* out) {
  local Padded staged[4];
  int i = get_global_id(0);
  if (i >= 4) return;
  Padded item;
  item.tag = 1;
  item.weight = 2;
  item.position.x = item.position.y = item.position.z = 3;
  staged[i] = item;
  fresh[i] = staged[i];
  Padded back = fresh[i];
  out[i] = back.tag + back.weight + length(back.position);
}

kernel void components_with_different_owners(global int4* fresh) {
  int i = get_global_id(0);
  if (i % 4 == 0) fresh[i / 4].x = i;
  if (i % 4 == 1) fresh[i / 4].yz = i;
  if (i % 4 == 2) fresh[i / 4].w = i;
  if (i % 4 == 2) fresh[i / 4].w += 1;
}

kernel void bytes_with_different_owners(global uchar* fresh) { fresh[get_global_id(0)] = 1; }

kernel void unused_lanes(global float* out, global const int* in) {
  float4 partly;
  partly.xy = in[get_global_id(0)];
  float4 roots = sqrt(partly) + fmax(partly, 1.0f) * convert_float4(convert_int4(partly));
  out[get_global_id(0)] = roots.x + select(roots.w, roots.y, 1) + shuffle(roots, (uint2)(1, 0)).x;
}

kernel void masked_bits(global int* out) {
  union {
    uint word;
    uchar bytes[4];
  } packed;
  packed.bytes[1] = 7;
  uint junk;
  out[get_global_id(0)] = (packed.word >> 8 & 0xff) + (junk & 0) + junk * 0 + (uchar)(junk << 8);
}

kernel void loaded_but_not_chosen(global int* out, local int* scratch) {
  int l = get_local_id(0);
  if (l < 10) scratch[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  int value = scratch[l] / (scratch[l] + 1) + 100 / (l < 10 ? 1 : scratch[l]);
  out[get_global_id(0)] = l < 10 ? value : 0;
}

kernel void the_same_value(global int* out) {
  local int shared;
  shared = 5;
  out[0] = shared;
}

kernel void float_add_by_exchange(global float* out) {
  union {
    uint bits;
    float value;
  } old, next;
  do {
    old.value = *out;
    next.value = old.value + 1;
  } while (atomic_cmpxchg((volatile global uint*)out, old.bits, next.bits) != old.bits);
}

kernel void lock_of_legacy_atomics(global int* out, global int* spare) {
  while (atomic_cmpxchg(spare, 0, 1) != 0) continue;
  out[0] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(spare, 0);
}

kernel void last_group_finishes(global int* out, global int* spare) {
  local bool is_last;
  out[get_global_id(0)] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) is_last = atomic_inc(spare) == get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!is_last) return;
  spare[1 + get_local_id(0)] = out[get_local_id(0)] + out[64 + get_local_id(0)];
  if (get_local_id(0) == 0) *spare = 0;
}

kernel void handed_along_a_chain(global int* out, global atomic_int* spare) {
  int i = get_global_id(0);
  while (i > 0 && atomic_load(&spare[i - 1]) == 0) continue;
  out[i] = out[0] + out[i / 2] + 1;
  atomic_store(&spare[i], 1);
}

kernel void volatile_wait(global int* out, volatile global int* spare) {
  if (get_global_id(0) == 0) {
    out[0] = 1;
    write_mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(spare, 1);
  } else if (get_global_id(0) == 64) {
    while (*spare == 0) continue;
    out[1] = out[0];
  }
}

typedef struct {
  global const int* one_based;
  global const int* end;
  int* own;
} Cursor;

kernel void pointers_outside_their_objects(global int* out, global const int* in, int n) {
  int own[2] = {1, 2};
  Cursor cursors[2];
  for (int k = 0; k < 2; ++k) cursors[k] = (Cursor){in - 1000, in + n, own + 2};
  Cursor copy = cursors[get_global_id(0) % 2];
  out[get_global_id(0)] = copy.one_based[1000] + copy.end[-1] + copy.own[-2];
}

kernel void aligned_by_hand(global int* out, global const int* in) {
  global const int4* aligned = (global const int4*)(((ulong)(in + 1) + 15) & ~15UL);
  out[get_global_id(0)] = aligned->y;
}

int total(const int* values, int count) {
  int sum = 0;
  while (count-- > 0) sum += values[count];
  return sum;
}

kernel void generic_pointers(global int* out, global const int* in, local int* scratch) {
  int own[2] = {1, 2};
  int l = get_local_id(0);
  scratch[l] = l;
  const int* any = l % 3 == 0 ? (const int*)own : l % 3 == 1 ? (const int*)(scratch + l) : (const int*)in;
  out[get_global_id(0)] = total(any, 1) + (to_local(any) != 0);
}

constant char* constant kNames[2] = {"ab", "cde"};

kernel void table_of_strings(global int* out) { out[get_global_id(0)] = kNames[get_global_id(0) % 2][2]; }

kernel void results_through_pointers(global float* out) {
  float cosine, whole;
  int exponent;
  float x = get_global_id(0) * 1e6f;
  float parts = sincos(x, &cosine) + fract(x, &whole) + frexp(x, &exponent);
  out[get_global_id(0)] = parts + cosine + whole + exponent;
}

kernel void double_buffered_copies(global int* out, global const int* in) {
  local int tiles[2][32];
  int sum = 0;
  event_t events[2];
  events[0] = async_work_group_copy(tiles[0], in, 32, 0);
  for (int k = 0; k < 4; ++k) {
    if (k < 3) events[(k + 1) % 2] = async_work_group_copy(tiles[(k + 1) % 2], in + 32 * (k + 1), 32, 0);
    wait_group_events(1, &events[k % 2]);
    sum += tiles[k % 2][get_local_id(0) % 32];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

kernel void unsigned_and_narrow_wrapping(global uint* out) {
  short small = SHRT_MAX;
  small++;
  out[get_global_id(0)] = 0xffffffffu * (uint)get_global_id(0) + small + convert_int_sat(1e20f) + (1 << 31);
}

kernel void flat_walk(global int* out) {
  local int t[8][8];
  t[0][get_local_id(0)] = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = ((local int*)t)[63 - get_local_id(0)] + (&t[0][0])[get_local_id(0)] +
                          t[get_local_id(0) / 8][get_local_id(0) % 8] + (&t[1][0])[get_local_id(0) % 16] +
                          *(t[1] + get_local_id(0) % 16);
}

kernel void end_pointer(global int* out, global const int* in) {
  int a[2][4] = {{1, 2, 3, 4}, {5}}, s = 0;
  for (int* p = a[0]; p != &a[0][4]; ++p) s += *p;
  for (global const int* p = in + 127; p >= in; --p) s += *p;
  global const int* one_based = in - 1;
  out[get_global_id(0)] = s + one_based[get_global_id(0) + 1];
}

typedef struct {
  int n;
  int data[1];
} Flexible;

kernel void flexible(global int* out, global const Flexible* in) {
  out[get_global_id(0)] = in->data[get_global_id(0) % 127];
}

typedef struct {
  float3 p;
  float m;
} Body;

Body make(float v) {
  Body b;
  b.p.x = v;
  b.p.y = v;
  b.p.z = v;
  b.m = 1;
  return b;
}

kernel void bodies(global Body* fresh, global int* out) {
  if (get_global_id(0) >= 16) return;
  fresh[get_global_id(0)] = make(get_global_id(0));
  fresh[get_global_id(0)].p += 1;
  out[get_global_id(0)] = length(fresh[get_global_id(0)].p);
}

void add_float2(volatile global float* p, float v) {
  union {
    uint u;
    float f;
  } next, expected, current;
  current.f = *p;
  do {
    expected.f = current.f;
    next.f = expected.f + v;
    current.u = atomic_cmpxchg((volatile global uint*)p, expected.u, next.u);
  } while (current.u != expected.u);
}

kernel void cas_union2(global float* out) { add_float2(out, 1); }

kernel void ticket_lock(global int* out, global atomic_int* spare) {
  if (get_local_id(0)) return;
  int t = atomic_fetch_add_explicit(spare, 1, memory_order_relaxed, memory_scope_device);
  while (atomic_load_explicit(spare + 1, memory_order_acquire, memory_scope_device) != t) {
  }
  out[0] += 1;
  atomic_store_explicit(spare + 1, t + 1, memory_order_release, memory_scope_device);
}

kernel void loop_with_continue(global int* out) {
  int i = 0, s = 0;
  while (i < 4) {
    ++i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) & i) continue;
    for (int k = 0; k < get_local_id(0); ++k) ++s;
  }
  out[get_global_id(0)] = s;
}

kernel void broadcast_of_one_defined(global int* out) {
  int v;
  if (get_local_id(0) == 0) v = 7;
  int w;
  if (get_sub_group_local_id() == 0) w = 3;
  out[get_global_id(0)] = work_group_broadcast(v, 0) + sub_group_broadcast(w, 0);
}

#define BOTH(a, b) (as_int4((a) * 2654435761u) & (b) + 1)

kernel void unsigned_and_narrow_vectors_wrap(global int* out) {
  uint4 hash = (uint4)get_global_id(0) * 2654435761u + 0xfffffff0u;
  char4 narrow = (char4)127 + (char4)get_global_id(0);
  out[get_global_id(0)] = BOTH(hash, (int4)get_global_id(0)).y + narrow.x;
}

kernel void tagged_union(global int* fresh) {
  typedef struct {
    int is_wide;
    union {
      char narrow;
      long wide;
    } as;
    int few[4];
  } Value;
  Value value;
  value.is_wide = value.as.narrow = value.few[0] = 0;
  if (get_global_id(0) == 0) *(global Value*)fresh = value;
}

kernel void exchange_of_a_punned_float(global float* out) {
  float old, sum;
  do {
    old = *out;
    sum = old + 1;
  } while (atomic_cmpxchg((global int*)out, *(int*)&old, *(int*)&sum) != *(int*)&old);
}
