// Queues on the device. Such a Queue holds no commands: it names a budget for those that kernels enqueue, which
// launch/family.h keeps and runs.
#pragma once

#include "runtime/queue.h"

namespace plumbcl::runtime {

inline constexpr cl_uint kPreferredDeviceQueueBytes = 16 << 20;
inline constexpr cl_uint kMaxDeviceQueueBytes = 128 << 20;
// The least that the device reports. Nothing limits it.
inline constexpr cl_uint kMaxDeviceQueues = 64;
// That one launch and its descendants hold at once.
inline constexpr cl_uint kMaxDeviceEvents = 1 << 20;

inline bool isOnDevice(const Queue& queue) { return (queue.properties() & CL_QUEUE_ON_DEVICE) != 0; }

inline void requireHostQueue(const Queue& queue) {
  require(!isOnDevice(queue), CL_INVALID_COMMAND_QUEUE, "only kernels can use a queue on the device");
}

// CL_QUEUE_SIZE
cl_uint deviceQueueBytes(const Queue& queue);

// Null if there is none. Being the default does not keep a queue alive.
Ref<Queue> defaultDeviceQueue(const Context& context, const Device& device);
void replaceDefaultDeviceQueue(const Queue& queue);
// Makes `candidate` the default unless there is one, and returns the default.
Ref<Queue> offerDefaultDeviceQueue(const Ref<Queue>& candidate);
// For a queue's destructor.
void forgetDefaultDeviceQueue(const Queue& queue);

}  // namespace plumbcl::runtime
