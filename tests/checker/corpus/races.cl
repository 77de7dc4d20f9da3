kernel void missing_barrier(global int* out, global const int* in, local int* scratch) {
  int l = get_local_id(0);
  scratch[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[l] = in[l];  // race
  if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[63 - l];  // race
}

kernel void tile_reused_too_soon(global int* out, global const int* in, local int* scratch) {
  int l = get_local_id(0), sum = 0;
  for (int round = 0; round < 2; ++round) {
    scratch[l] = in[64 * round + l];  // race
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 64; ++k) sum += scratch[k];  // race
    if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

kernel void local_fence_for_global_memory(global int* out, global int* spare) {
  int i = get_global_id(0);
  spare[i] = i;  // race
  barrier(BUG ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
  out[i] = spare[i ^ 1];  // race
}

kernel void global_fence_for_local_memory(global int* out, local int* scratch) {
  int l = get_local_id(0);
  scratch[l] = l;  // race
  barrier(BUG ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[l ^ 1];  // race
}

kernel void fence_for_a_barrier(global int* out, local int* scratch) {
  int l = get_local_id(0);
  if (l == 0) scratch[0] = 5;  // race
  if (BUG) mem_fence(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[0];  // race
}

kernel void barrier_between_groups(global int* out, global int* spare) {
  int i = get_global_id(0);
  spare[i] = i;  // race
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = spare[i ^ (BUG ? 64 : 32)];  // race
}

kernel void lockstep_warp(global int* out, global const int* in, volatile local int* scratch) {
  int l = get_local_id(0);
  scratch[l] = in[l];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 32; step > 0; step /= 2) {
    if (l < step) scratch[l] += scratch[l + step];  // race
    if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (l == 0) out[get_group_id(0)] = scratch[0];
}

kernel void sub_group_barrier_across_sub_groups(global int* out, local int* scratch) {
  int l = get_local_id(0);
  scratch[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[l] = l;  // race
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[l ^ (BUG ? get_max_sub_group_size() : 1)];  // race
}

kernel void collective_for_a_barrier(global int* out, local int* scratch) {
  int l = get_local_id(0);
  scratch[l] = l;  // race
  int total = work_group_reduce_add(l);
  if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = total + scratch[l ^ 1];  // race
}

kernel void lost_update(global int* out, global const int* in) {
  if (BUG)
    out[in[get_global_id(0)] % 4] += 1;  // race
  else
    atomic_inc(&out[in[get_global_id(0)] % 4]);
}

kernel void two_writers(global int* out) {
  int i = get_global_id(0);
  out[BUG ? get_local_id(0) : i] = i;  // race
}

kernel void stencil_in_place(global int* out, global int* spare, int n) {
  int i = get_global_id(0);
  int left = out[max(i - 1, 0)];  // race
  (BUG ? out : spare)[i] = left + 1;  // race
}

kernel void word_over_bytes(global uchar* out) {
  int i = get_global_id(0);
  out[i] = i + 1;  // race
  if (i == 0) ((global int*)out)[BUG ? 31 : 32] = -1;  // race
}

kernel void aliased_arguments(global int* out, global const int* alias) {
  int i = get_global_id(0);
  out[i] = alias[BUG ? i ^ 1 : i] + 1;  // race
}

kernel void counter_cleared_by_one_group(global int* out) {
  int counter = BUG ? 0 : get_group_id(0);
  if (get_global_id(0) == 64 * counter) out[counter] = 0;  // race
  barrier(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(&out[counter]);  // race
}

kernel void plain_read_of_a_counter(global int* out) {
  volatile local int count;
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);  // race
  if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = count;  // race
}

kernel void message_without_release(global int* out, global atomic_int* spare) {
  if (get_global_id(0) == 0) {
    out[0] = 42;  // race
    atomic_store_explicit(spare, 1, BUG ? memory_order_relaxed : memory_order_release, memory_scope_device);
  } else if (get_global_id(0) == 64) {
    while (atomic_load_explicit(spare, memory_order_acquire, memory_scope_device) == 0) continue;
    out[1] = out[0];  // race
  }
}

kernel void message_without_acquire(global int* out, global atomic_int* spare) {
  if (get_global_id(0) == 0) {
    out[0] = 42;  // race
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_store_explicit(spare, 1, memory_order_relaxed, memory_scope_device);
  } else if (get_global_id(0) == 64) {
    while (atomic_load_explicit(spare, memory_order_relaxed, memory_scope_device) == 0) continue;
    if (!BUG) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    out[1] = out[0];  // race
  }
}

kernel void flag_raised_too_soon(global int* out, global atomic_int* spare) {
  if (get_global_id(0) == 0) {
    out[2] = 1;
    if (BUG) atomic_store(spare, 1);
    out[0] = 42;  // race
    if (!BUG) atomic_store(spare, 1);
  } else if (get_global_id(0) == 64) {
    while (atomic_load(spare) == 0) continue;
    out[1] = out[0];  // race
  }
}

kernel void scope_too_narrow(global atomic_int* out) {
  atomic_fetch_add_explicit(out, 1, memory_order_relaxed, BUG ? memory_scope_work_group : memory_scope_device);  // race
}

kernel void last_group_sums_without_a_fence(global int* out, global int* spare) {
  if (get_local_id(0) != 0) return;
  out[get_group_id(0)] = 5;  // race
  if (!BUG) mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(spare) == get_num_groups(0) - 1) out[2] = out[0] + out[1];  // race
}

kernel void a_lock_for_each_group(global int* out, global atomic_int* spare) {
  global atomic_int* lock = spare + (BUG ? get_group_id(0) : 0);
  while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device) != 0) continue;
  out[0] += 1;  // race
  atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
}

kernel void copy_read_before_the_wait(global int* out, global const int* in, local int* scratch) {
  event_t copied = async_work_group_copy(scratch, in, 64, 0);  // race
  if (BUG) barrier(CLK_LOCAL_MEM_FENCE); else wait_group_events(1, &copied);
  out[get_global_id(0)] = scratch[get_local_id(0)];  // race
  wait_group_events(1, &copied);
}

kernel void waited_for_the_other_copy(global int* out, global const int* in, local int* scratch) {
  local int second[64];
  event_t events[2];
  events[0] = async_work_group_copy(scratch, in, 64, 0);
  events[1] = async_work_group_copy(second, in + 64, 64, 0);  // race
  wait_group_events(1, &events[BUG ? 0 : 1]);
  out[get_global_id(0)] = second[0];  // race
  wait_group_events(2, events);
}

kernel void copy_without_a_barrier_before_it(global int* out, local int* scratch) {
  scratch[get_local_id(0)] = 3;  // race
  if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(out + 64 * get_group_id(0), scratch, 64, 0);  // race
  wait_group_events(1, &copied);
}

kernel void copy_never_waited_for(global const int* in, local int* scratch) {
  event_t copied = async_work_group_copy(scratch, in, 64, 0);  // race
  if (!BUG) wait_group_events(1, &copied);
}

kernel void one_pixel(write_only image2d_t canvas) {
  int i = get_global_id(0);
  if (i < 64) write_imagef(canvas, (int2)(i % 8, BUG ? 0 : i / 8), i);  // race
}

global int shared_total;

kernel void program_variable(global int* out) {
  if (BUG || get_global_id(0) == 0) shared_total = get_global_id(0);  // race
}

kernel void transposed_tile_2d(global int* out, global const int* in) {
  local int tile[8][9];
  int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 16 + get_global_id(0);
  tile[y][x] = in[i];  // race
  if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = y >= x ? tile[x][y] : 0;  // race
}

kernel void slices_3d(global int* out) {
  size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  out[(z * (BUG ? 3 : 4) + y) * 4 + x] = z;  // race
}

kernel void tile_reloaded_with_equal_values(global int* out, global const int* in) {
  local int tile[64];
  int sum = 0;
  for (int t = 0; t < 2; ++t) {
    tile[get_local_id(0)] = 1;  // race
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 64; ++k) sum += tile[k];  // race
    if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

kernel void unlock_too_early(global int* out, global int* spare) {
  if (get_local_id(0) != 0) return;
  while (atomic_cmpxchg(spare, 0, 1) != 0) {
  }
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (BUG) atomic_xchg(spare, 0);
  out[0] += 1;  // race
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (!BUG) atomic_xchg(spare, 0);
}
