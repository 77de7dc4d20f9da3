// Captures launches that the enqueueing thread must not wait for. Each becomes three commands:
//
//   marker `ready`    waits for what the program said
//   the kernel        and also for the user event `read`
//   marker `done`     waits for the kernel and the user event `written`; the program gets this event
//
// A thread of the layer's takes one ready launch at a time: it reads the inputs, sets `read`, waits for the kernel,
// reads the outputs and sets `written`. A launch that is ready needs nothing more of the program, so the thread cannot
// get stuck, and none that waits holds any of its memory's bytes.
#pragma once

#include "tools/capture/layer/launch_capture.h"

namespace plumbcl::capture {

// Takes over the caller's hold on the turnstile, and the capture. Returns nothing, and takes neither, if the vendor
// refuses the commands around the kernel.
std::optional<cl_int> enqueueDeferred(std::unique_ptr<LaunchCapture>& capture, const Request& request,
                                      cl_uint num_waits, const cl_event* waits, cl_event* event);

// Keeps the thread from calling a vendor that is being unloaded.
void stopDeferredLaunches();

// In a child of fork.
void forgetDeferredLaunches();

}  // namespace plumbcl::capture
