#include "icd/enqueue.h"

#include "runtime/device_queue.h"
#include "runtime/event.h"

namespace plumbcl::icd {

WaitList waitList(const Queue& queue, cl_uint count, const cl_event* events) {
  require((count == 0) == (events == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "event_wait_list must be null exactly when num_events_in_wait_list is 0");
  WaitList tasks;
  tasks.reserve(count);
  for (cl_event handle : std::span(events, count)) {
    const Ref<Event> event = lookup<Event>(handle, CL_INVALID_EVENT_WAIT_LIST);
    requireSameContext(*event, queue, "an event in the wait list belongs to another context");
    tasks.push_back(event->task());
  }
  return tasks;
}

void submit(Queue& queue, std::unique_ptr<Command> command, const WaitList& waits, cl_bool blocking, cl_event* event) {
  requireHostQueue(queue);
  const Ref<Event> made = queue.enqueue(std::move(command), waits, blocking != CL_FALSE, event != nullptr);
  if (event) *event = publish(made);
}

}  // namespace plumbcl::icd
