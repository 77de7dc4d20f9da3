// Queues, which a launch must drain, and the ways in which events make commands wait for the program.
#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/landing.h"
#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {
namespace {

cl_int retainQueue(cl_command_queue queue) {
  objects()->queues.retain(queue);
  return next.clRetainCommandQueue(queue);
}

cl_int releaseQueue(cl_command_queue queue) {
  const std::optional<cl_context> context = objects()->queues.release(queue);
  if (context) dropIdleLanding(*context);
  return next.clReleaseCommandQueue(queue);
}

cl_event createUserEvent(cl_context context, cl_int* status) {
  cl_event event = next.clCreateUserEvent(context, status);
  if (event != nullptr) turnstile.hold();
  return event;
}

cl_int setUserEventStatus(cl_event event, cl_int execution_status) {
  const cl_int status = next.clSetUserEventStatus(event, execution_status);
  if (status == CL_SUCCESS) turnstile.release();
  return status;
}

// The kernel's event is released once the lock is.
void releaseStandIn(cl_event event) { const auto kernel_event = objects()->stand_ins.release(event); }

struct Callback {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
};

void endCallback(cl_event event, const Callback* callback) {
  delete callback;
  releaseStandIn(event);
  turnstile.release();
}

void CL_CALLBACK runCallback(cl_event event, cl_int status, void* data) {
  const auto* callback = static_cast<Callback*>(data);
  const bool nested = std::exchange(in_event_callback, true);
  callback->function(event, status, callback->data);
  in_event_callback = nested;
  endCallback(event, callback);
}

cl_int setEventCallback(cl_event event, cl_int when, void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  if (function == nullptr) return next.clSetEventCallback(event, when, function, data);
  auto* callback = new (std::nothrow) Callback{function, data};
  if (callback == nullptr) return CL_OUT_OF_HOST_MEMORY;
  turnstile.hold();
  objects()->stand_ins.retain(event);
  const cl_int status = next.clSetEventCallback(event, when, runCallback, callback);
  if (status != CL_SUCCESS) endCallback(event, callback);
  return status;
}

cl_int retainEvent(cl_event event) {
  objects()->stand_ins.retain(event);
  return next.clRetainEvent(event);
}

cl_int releaseEvent(cl_event event) {
  releaseStandIn(event);
  return next.clReleaseEvent(event);
}

cl_event represented(cl_event event) {
  const auto known = objects();
  const Owned<cl_event>* kernel_event = known->stand_ins.find(event);
  return kernel_event ? kernel_event->get() : event;
}

cl_int getEventInfo(cl_event event, cl_event_info name, size_t size, void* value, size_t* size_out) {
  return next.clGetEventInfo(name == CL_EVENT_COMMAND_TYPE ? represented(event) : event, name, size, value, size_out);
}

cl_int getEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value, size_t* size_out) {
  return next.clGetEventProfilingInfo(represented(event), name, size, value, size_out);
}

}  // namespace

void noteQueue(cl_command_queue queue) {
  const auto properties = info<cl_command_queue_properties>(next.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_ON_DEVICE) != 0) return;
  const auto context = info<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  quietly([&] { objects()->queues.add(queue, context); });
}

void hookQueuesAndEvents(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = kCreates<&cl_icd_dispatch::clCreateCommandQueue, noteQueue>;
  table.clCreateCommandQueueWithProperties = kCreates<&cl_icd_dispatch::clCreateCommandQueueWithProperties, noteQueue>;
  table.clRetainCommandQueue = retainQueue;
  table.clReleaseCommandQueue = releaseQueue;
  table.clCreateUserEvent = createUserEvent;
  table.clSetUserEventStatus = setUserEventStatus;
  table.clSetEventCallback = setEventCallback;
  table.clRetainEvent = retainEvent;
  table.clReleaseEvent = releaseEvent;
  table.clGetEventInfo = getEventInfo;
  table.clGetEventProfilingInfo = getEventProfilingInfo;
}

}  // namespace plumbcl::capture
