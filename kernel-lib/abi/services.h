// What the built-ins ask of the runtime. Pipes, queues on the device and their events live there, and a kernel holds
// only their handles, each of 64 bits. The null queue, event and reservation are all zero.
#pragma once

#include "kernel-lib/abi/types.h"

// `number` is a count of packets, or with a reservation an index into it. A transfer gives 0 or kPlumbPipeFailure.
enum PlumbPipeOperation {
  kPlumbPipeRead,
  kPlumbPipeWrite,
  kPlumbPipeReserveRead,
  kPlumbPipeReserveWrite,
  kPlumbPipeReadReserved,
  kPlumbPipeWriteReserved,
  kPlumbPipeCommitRead,
  kPlumbPipeCommitWrite,
  kPlumbPipeCountPackets,
  kPlumbPipeCapacity,
};

enum { kPlumbPipeFailure = -1 };

enum PlumbQueueOperation {
  kPlumbDefaultQueue,
  // `object` is a queue and `data` a PlumbCommand. They give its event, zero if none is wanted, or a negative code.
  kPlumbEnqueueBlock,
  kPlumbEnqueueMarker,
  kPlumbCreateUserEvent,
  // `object` is an event.
  kPlumbRetainEvent,
  kPlumbReleaseEvent,
  kPlumbIsValidEvent,
  // `number` is the status.
  kPlumbSetUserEventStatus,
  // `data` is where the two times go.
  kPlumbCaptureProfile,
  // `object` is a block's place in Program::inner_kernels. For the last two, `data` is a PlumbRange.
  kPlumbBlockGroupSize,
  kPlumbBlockGroupMultiple,
  kPlumbBlockSubGroupSize,
  kPlumbBlockSubGroupCount,
};

// The values of the CLK_* macros, which programs have compiled into them.
enum {
  kPlumbEnqueueFailure = -101,
  kPlumbInvalidQueue = -102,
  kPlumbInvalidRange = -160,
  kPlumbInvalidWaitList = -57,
  kPlumbQueueFull = -161,
  kPlumbInvalidArgumentSize = -51,
  kPlumbEventAllocationFailure = -100,
  kPlumbOutOfResources = -5,
};

// Laid out as ndrange_t. A local size of zero leaves the choice to the runtime.
struct PlumbRange {
  plumb_u32 dimensions;
  plumb_u64 offset[3];
  plumb_u64 global_size[3];
  plumb_u64 local_size[3];
};

// The runtime copies all that it needs before the call returns.
struct PlumbCommand {
  const plumb_u64* waits;
  plumb_u32 wait_count;
  plumb_u32 wants_event;
  // The rest is not for markers. The block's KernelInfo says how long `captures` and `local_sizes` are.
  plumb_u64 block;
  const struct PlumbRange* range;
  const void* captures;
  const plumb_u64* local_sizes;
};

#ifdef __OPENCL_C_VERSION__

// Lowering turns these into calls through PlumbLaunch::services.
ulong __plumb_pipe_service(uint operation, ulong handle, ulong reservation, uint number, void* packet, uint bytes);
long __plumb_queue_service(uint operation, ulong object, int number, const void* data);

#else

struct PlumbServices {
  plumb_u64 (*pipe)(const struct PlumbLaunch* launch, plumb_u32 operation, plumb_u64 handle, plumb_u64 reservation,
                    plumb_u32 number, void* packet, plumb_u32 bytes);
  long (*queue)(const struct PlumbLaunch* launch, plumb_u32 operation, plumb_u64 object, int number, void* data);
};

// The runtime derives from this what a launch shares with the blocks that it enqueues.
struct PlumbFamily {};

#endif
