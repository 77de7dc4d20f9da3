// Barriers and fences. A group runs on one thread, so only a fence that other groups can observe needs an instruction.
#include "kernel-lib/abi/primitives.h"
#include "kernel-lib/support/builtin.h"

HELPER bool reachesOtherGroups(cl_mem_fence_flags flags, memory_scope scope) {
  return (flags & CLK_GLOBAL_MEM_FENCE) && (scope == memory_scope_device || scope == memory_scope_all_svm_devices);
}

HELPER void fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order == memory_order_relaxed) return;
  if (order == memory_order_seq_cst && reachesOtherGroups(flags, scope)) {
    __c11_atomic_thread_fence(__ATOMIC_SEQ_CST);
  } else {
    __c11_atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __plumb_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __plumb_barrier(); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __plumb_sub_group_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (reachesOtherGroups(flags, scope)) __c11_atomic_thread_fence(__ATOMIC_RELEASE);
  __plumb_barrier();
  if (reachesOtherGroups(flags, scope)) __c11_atomic_thread_fence(__ATOMIC_ACQUIRE);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (reachesOtherGroups(flags, scope)) __c11_atomic_thread_fence(__ATOMIC_RELEASE);
  __plumb_sub_group_barrier();
  if (reachesOtherGroups(flags, scope)) __c11_atomic_thread_fence(__ATOMIC_ACQUIRE);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  fence(flags, order, scope);
}

// The specification limits these to the group, but programs written for GPUs publish data to other groups with them.
// Acquire and release fences cost no instruction on x86.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { __c11_atomic_thread_fence(__ATOMIC_ACQ_REL); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __c11_atomic_thread_fence(__ATOMIC_ACQUIRE); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __c11_atomic_thread_fence(__ATOMIC_RELEASE); }
