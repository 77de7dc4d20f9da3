// What the runtime hands to compiled kernels. Only the runtime and the compiler read these.
#pragma once

#include "kernel-lib/abi/types.h"

enum {
  kPlumbMaxWorkGroupSize = 4096,
  kPlumbDefaultSubGroupSize = 8,
  // Of buffers, the argument block, each local argument and the frame: the size of long16.
  kPlumbAlignment = 128,
  // Per-item storage is sized for a group rounded up to a multiple of this, so that whole vectors fit.
  kPlumbItemGranule = 64,
  // Spare bytes before and after each object in local memory. Inactive lanes may read them and write them back.
  kPlumbLocalMargin = 256,
};

#ifndef __OPENCL_C_VERSION__

// One NDRange. It does not change while the kernel runs. Unused dimensions have size 1 and offset 0.
struct PlumbLaunch {
  plumb_u64 global_size[3];
  plumb_u64 global_offset[3];
  plumb_u64 enqueued_local_size[3];
  plumb_u64 num_groups[3];
  plumb_u32 work_dim;
  // Chooses among the freedoms that the code was compiled with.
  plumb_u32 seed;
  plumb_u8* program_variables;
  // The compiler packs printf's arguments; printf.h gives their layout.
  int (*print)(const struct PlumbLaunch* launch, const char* format, const void* arguments);
  // For pipes and device-side enqueue; see services.h.
  const struct PlumbServices* services;
  struct PlumbFamily* family;
  void* host_state;
};

// The memory of the worker that runs a group. Its contents are undefined when a group starts.
struct PlumbScratch {
  // A local argument's slot in the argument block holds a 64-bit offset from here.
  plumb_u8* local_arguments;
  plumb_u64 local_argument_bytes;
  // Local variables, private arrays and values saved across barriers, laid out by the compiler.
  plumb_u8* frame;
};

// An optimised kernel, exported as `plumb_entry`. It runs the groups [first_group, end_group), numbered with
// dimension 0 fastest unless it cannot tell them apart. `arguments` holds each argument at its ArgumentInfo::offset.
typedef void (*PlumbEntry)(const struct PlumbLaunch* launch, const void* arguments, plumb_u64 first_group,
                           plumb_u64 end_group, const struct PlumbScratch* scratch);

#endif
