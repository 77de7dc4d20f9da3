// The operations that built-ins cannot express in OpenCL C. Each executor lowers them its own way.
#pragma once

// `dimension` is a literal 0, 1 or 2.
__attribute__((const)) ulong __plumb_global_id(uint dimension);
__attribute__((const)) ulong __plumb_local_id(uint dimension);
__attribute__((const)) ulong __plumb_group_id(uint dimension);
__attribute__((const)) ulong __plumb_global_size(uint dimension);
__attribute__((const)) ulong __plumb_local_size(uint dimension);
__attribute__((const)) ulong __plumb_enqueued_local_size(uint dimension);
__attribute__((const)) ulong __plumb_num_groups(uint dimension);
__attribute__((const)) ulong __plumb_global_offset(uint dimension);
__attribute__((const)) uint __plumb_work_dim(void);

// The PlumbLaunch.
__attribute__((const)) const __global void* __plumb_launch(void);

// Waits for every work-item of the group that has not returned, and orders all their memory accesses.
void __plumb_barrier(void);

// Ends the calling work-item as if it had returned from the kernel.
__attribute__((noreturn)) void __plumb_stop(void);

// Whether a generic pointer that is not null lies in the group's local memory, or in the work-item's private memory.
__attribute__((const)) int __plumb_is_local(const __generic void* pointer);
__attribute__((const)) int __plumb_is_private(const __generic void* pointer);

// Sub-groups are runs of consecutive local linear ids. These two are answered before an executor sees the kernel:
// the kernel's sub-group size, a constant; and kPlumbMaxWorkGroupSize + 1 words of local memory for collectives.
__attribute__((const)) uint __plumb_max_sub_group_size(void);
__attribute__((const)) __local ulong* __plumb_collective_memory(void);

// These act among the active work-items of a sub-group: those that reach the same call together.
// Bit i of the result is set when work-item i is active and its predicate is not zero.
uint __plumb_sub_group_ballot(int predicate);
// The value of work-item `source % size`; zero if that one is inactive.
uint __plumb_sub_group_shuffle(uint value, uint source);
// Orders the memory accesses of the active work-items.
void __plumb_sub_group_barrier(void);
