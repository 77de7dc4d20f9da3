// The reference variant: an unoptimised kernel that runs one work-item.
//
// It is exported as `plumb_reference` and returns void. It has the kernel's own parameters, each as its
// protocol::Passing says, and then a pointer to the PlumbWorkItem. Local arguments are real pointers. Local variables
// take VariantInfo::frame_bytes of PlumbScratch::frame, which the work-items of a group share. Private variables are on
// the stack, of which the kernel itself uses at most VariantInfo::stack_bytes.
#pragma once

#include "kernel-lib/abi/launch.h"

// What a work-item waits for in PlumbWorkItem::sub_group. primitives.h defines the first two.
enum PlumbSubGroupOperation {
  // `value` is the predicate.
  kPlumbSubGroupBallot = 0,
  kPlumbSubGroupShuffle = 1,
  // Only waits; its operands and result mean nothing. It is both the sub-group barrier and the end of an iteration of
  // a loop that contains sub-group operations.
  kPlumbSubGroupConverge = 2,
  // Waits for nobody, but lets any other work-item run first. Only code with the freedom of order has it.
  kPlumbYield = 3,
};

struct PlumbWorkItem {
  // With the global offset added.
  plumb_u64 global_id[3];
  plumb_u64 local_id[3];
  plumb_u64 group_id[3];
  // Of this group, which may be smaller than the enqueued size.
  plumb_u64 local_size[3];
  const struct PlumbLaunch* launch;
  const struct PlumbScratch* scratch;
  // Private memory is [stack_begin, stack_end).
  const plumb_u8* stack_begin;
  const plumb_u8* stack_end;

  void (*barrier)(struct PlumbWorkItem* item);
  // Must not return. The kernel's frames need no unwinding.
  void (*stop)(struct PlumbWorkItem* item);
  // Suspends the work-item at `site`. Once every work-item of the sub-group is at a site, at a barrier or finished,
  // those at the lowest site are the active ones: the executor computes their results and resumes only them.
  //
  // Sites are numbered in topological order with the sites of each loop consecutive and its end last, so this is the
  // schedule of a SIMT machine that reconverges as early as it can. A site has one operation.
  plumb_u32 (*sub_group)(struct PlumbWorkItem* item, plumb_u32 site, plumb_u32 operation, plumb_u32 value,
                         plumb_u32 source);
};
