// Launches: each is captured at once, deferred, or only counted. turnstile.h says which of the first two.
#include <algorithm>

#include "tools/capture/layer/deferred.h"
#include "tools/capture/layer/hooks.h"

namespace plumbcl::capture {
namespace {

// A transfer on another queue may be at work on the same buffer. Returns the fate of the wait list.
cl_int drain(cl_command_queue own, cl_context context, cl_uint num_waits, const cl_event* waits) {
  std::vector<Owned<cl_command_queue>> others;
  quietly([&] {
    objects()->queues.forEach([&](cl_command_queue queue, cl_context owner) {
      if (owner == context && queue != own && next.clRetainCommandQueue(queue) == CL_SUCCESS)
        others.emplace_back(queue);
    });
  });
  // Each may wait for any other.
  next.clFlush(own);
  for (const auto& queue : others) next.clFlush(queue.get());
  for (const auto& queue : others) next.clFinish(queue.get());
  next.clFinish(own);
  return num_waits == 0 ? CL_SUCCESS : next.clWaitForEvents(num_waits, waits);
}

cl_int enqueueDirect(LaunchCapture& capture, const Request& request, cl_uint num_waits, const cl_event* waits,
                     cl_event* event) {
  if (drain(request.queue, capture.target().context, num_waits, waits) != CL_SUCCESS) {
    quietly([&] { capture.giveUp("a command that it waited for failed"); });
  }
  capture.readBefore(request.queue);
  cl_event kernel = nullptr;
  const cl_int status = capture.enqueue(request, num_waits, waits, &kernel);
  if (status != CL_SUCCESS) {
    capture.refused();
    return status;
  }
  Owned<cl_event> owned(kernel);
  capture.readAfter(kernel);
  capture.conclude();
  if (event != nullptr) *event = owned.release();
  return status;
}

// Otherwise the vendor refuses it, or has nothing to do.
bool hasWork(const Request& request, cl_uint num_waits, const cl_event* waits) {
  return request.queue != nullptr && request.kernel != nullptr && request.dimensions >= 1 && request.dimensions <= 3 &&
         request.global != nullptr && std::count(request.global, request.global + request.dimensions, 0) == 0 &&
         (num_waits == 0) == (waits == nullptr);
}

cl_int launch(const Request& request, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  const auto plainly = [&] { return request.enqueue(num_waits, waits, event); };
  std::unique_ptr<LaunchCapture> capture;
  if (!output->stopped() && hasWork(request, num_waits, waits)) {
    quietly([&] { capture = std::make_unique<LaunchCapture>(request); });
  }
  if (!capture) return plainly();

  if (capture->wantsMemory()) {
    if (turnstile.beginDirectLaunchOrHold()) {
      const cl_int status = enqueueDirect(*capture, request, num_waits, waits, event);
      turnstile.endDirectLaunch();
      return status;
    }
    if (const std::optional<cl_int> status = enqueueDeferred(capture, request, num_waits, waits, event)) return *status;
    turnstile.release();
  }
  return turnstile.pass([&] {
    const cl_int status = plainly();
    status == CL_SUCCESS ? capture->conclude() : capture->refused();
    return status;
  });
}

cl_int enqueueNdRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                      const size_t* global, const size_t* local, cl_uint num_waits, const cl_event* waits,
                      cl_event* event) {
  return launch({queue, kernel, dimensions, offset, global, local}, num_waits, waits, event);
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint num_waits, const cl_event* waits,
                   cl_event* event) {
  const size_t one = 1;
  return launch({queue, kernel, 1, nullptr, &one, &one, /*is_task=*/true}, num_waits, waits, event);
}

}  // namespace

cl_int enqueueCommandBuffer(clEnqueueCommandBufferKHR_fn vendor, cl_uint num_queues, cl_command_queue* queues,
                            cl_command_buffer_khr commands, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return turnstile.pass([&] {
    const cl_int status = vendor(num_queues, queues, commands, num_waits, waits, event);
    if (status == CL_SUCCESS) {
      recordUnseenLaunch("(command buffer)", num_queues > 0 ? queues[0] : nullptr,
                         "memory cannot be read between the commands of a command buffer");
    }
    return status;
  });
}

void hookLaunches(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = enqueueNdRange;
  table.clEnqueueTask = enqueueTask;
}

}  // namespace plumbcl::capture
