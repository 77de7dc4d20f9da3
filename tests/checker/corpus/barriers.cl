kernel void under_a_condition(global int* out) {
  if (get_local_id(0) < (BUG ? 32 : 64))
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
}

kernel void after_an_early_return(global int* out) {
  if (get_global_id(0) >= (BUG ? 100 : 64)) return;
  barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
  out[get_global_id(0)] = 1;
}

kernel void in_an_uneven_loop(global int* out) {
  for (int k = get_local_id(0); k < (BUG ? 100 : 128); k += 64)
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
}

kernel void one_in_each_branch(global int* out) {
  if ((BUG ? get_local_id(0) : get_group_id(0)) % 2)
    barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
  else
    barrier(CLK_LOCAL_MEM_FENCE);
}

void meet(void) {
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);  // barrier-divergence
}

kernel void in_a_helper(global int* out, global const int* in) {
  if (in[BUG ? get_local_id(0) : 9] > 5) meet();
}

kernel void collective(global int* out) {
  int l = get_local_id(0);
  if (!BUG || l != 7) out[get_global_id(0)] = work_group_reduce_add(l);  // barrier-divergence
}

kernel void of_a_sub_group(global int* out) {
  if ((BUG ? get_sub_group_local_id() : get_sub_group_id()) < 3)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
}

kernel void sub_group_collective(global int* out) {
  int l = get_local_id(0);
  if (l % 2) out[get_global_id(0)] = BUG ? sub_group_reduce_add(l) : sub_group_non_uniform_reduce_add(l);  // barrier-divergence
}

kernel void async_copy_by_one(global int* out, global const int* in, local int* scratch) {
  event_t copied = 0;
  if (!BUG || get_local_id(0) == 0) copied = async_work_group_copy(scratch, in, 64, 0);  // barrier-divergence
  wait_group_events(1, &copied);
}

kernel void async_copy_with_own_arguments(global int* out, global const int* in, local int* scratch) {
  event_t copied = async_work_group_copy(scratch, in + (BUG ? get_local_id(0) : 0), 64, 0);  // barrier-divergence
  wait_group_events(1, &copied);
}

kernel void barrier_in_other_iteration(global int* out) {
  for (int i = 0; i < 2; ++i)
    if (i == (BUG ? get_local_id(0) % 2 : 1)) barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
  out[get_global_id(0)] = 0;
}

kernel void barrier_in_nested_loops(global int* out) {
  int x = BUG && get_local_id(0) == 0 ? 4 : 1, y = BUG && get_local_id(0) == 0 ? 1 : 4;
  for (int i = 0; i < x; ++i)
    for (int j = 0; j < y; ++j) barrier(CLK_LOCAL_MEM_FENCE);  // barrier-divergence
  out[get_global_id(0)] = 0;
}
