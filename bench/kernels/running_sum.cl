// Hillis and Steele's inclusive prefix sum of each group.
#define GROUP 128

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void running_sum(__global const int* in,
                                                                             __global int* out) {
  __local int partial[GROUP];
  size_t lid = get_local_id(0);
  partial[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t offset = 1; offset < GROUP; offset *= 2) {
    int before = lid >= offset ? partial[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[lid] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = partial[lid];
}
