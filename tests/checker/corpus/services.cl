// Pipes, and kernels that kernels enqueue.

kernel void pipe_source(global int* out, global const int* in, write_only pipe int channel) {
  out[get_global_id(0)] = write_pipe(channel, &in[get_global_id(0) + BUG]);  // out-of-bounds
}

kernel void pipe_unset(global int* out, write_only pipe int channel) {
  int v;
  if (!BUG) v = 1;
  out[get_global_id(0)] = write_pipe(channel, &v);  // uninitialized
}

kernel void pipe_empty(global int* out, read_only pipe int channel) {
  int v;
  if (read_pipe(channel, &v) == 0 || BUG) out[get_global_id(0)] = v;  // uninitialized
}

kernel void pipe_reserved(global int* out, write_only pipe int channel) {
  reserve_id_t r = work_group_reserve_write_pipe(channel, 64);
  int v = get_global_id(0);
  if (is_valid_reserve_id(r)) write_pipe(channel, r, get_local_id(0), &v);
  if (!BUG || get_local_id(0)) work_group_commit_write_pipe(channel, r);  // barrier-divergence
}

kernel void child_overrun(global int* out) {
  if (get_global_id(0) != 0) return;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(128), ^{
    out[get_global_id(0) + BUG] = 1;  // out-of-bounds
  });
}

kernel void child_race(global int* out, global int* fresh) {
  fresh[get_global_id(0)] = get_global_id(0);
  if (get_global_id(0) != 0) return;
  clk_event_t done;
  enqueue_kernel(
      get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(128, 64), 0, NULL, &done,
      ^(local void* p) {
        local int* s = p;
        s[get_local_id(0)] = fresh[get_global_id(0)];  // race
        if (!BUG) barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = s[get_local_id(0) & ~1];  // race
      },
      256u);
  release_event(done);
}
