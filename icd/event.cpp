// Events.
#include "runtime/event.h"

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/info.h"
#include "scheduler/task.h"

namespace plumbcl::icd {
namespace {

using scheduler::Task;

cl_event createUserEvent(cl_context context, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return publish(make<Event>(lookup<Context>(context))); });
}

cl_int setUserEventStatus(cl_event handle, cl_int status) {
  return entry([&] {
    const Ref<Event> event = lookup<Event>(handle);
    require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    require(event->setStatus(status), CL_INVALID_OPERATION, "the event's status has been set already");
  });
}

cl_int retainEvent(cl_event event) {
  return entry([&] { lookup<Event>(event)->retainForApplication(); });
}

cl_int releaseEvent(cl_event event) {
  return entry([&] { lookup<Event>(event)->releaseForApplication(); });
}

cl_int waitForEvents(cl_uint count, const cl_event* handles) {
  return entry([&] {
    require(handles && count > 0, CL_INVALID_VALUE, "the list of events is empty");
    std::vector<Ref<Event>> events;
    events.reserve(count);
    for (cl_event handle : std::span(handles, count)) {
      events.push_back(lookup<Event>(handle));
      requireSameContext(*events.back(), *events.front(), "the events belong to different contexts");
    }
    for (const Ref<Event>& event : events) event->task()->wait();
    for (const Ref<Event>& event : events) {
      if (const cl_int status = event->status(); status != CL_COMPLETE) {
        fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
             "an event ended with status " + std::to_string(status) + " (" + errorName(status) + ")");
      }
    }
  });
}

cl_int setEventCallback(cl_event handle, cl_int status, Event::Callback notify, void* user_data) {
  return entry([&] {
    const Ref<Event> event = lookup<Event>(handle);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_event_notify is null");
    require(status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE, CL_INVALID_VALUE,
            "the callback's type must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    event->addCallback(status, notify, user_data);
  });
}

void query(const Event& event, cl_event_info name, InfoWriter& out) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return out.write<cl_command_queue>(event.queue() ? event.queue()->handle() : nullptr);
    case CL_EVENT_CONTEXT: return out.write<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE: return out.write<cl_command_type>(event.type());
    case CL_EVENT_REFERENCE_COUNT: return out.write<cl_uint>(event.referenceCount());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: event.task()->hurry(); return out.write<cl_int>(event.status());
    default: fail(CL_INVALID_VALUE, "unknown event query");
  }
}

cl_int getEventInfo(cl_event event, cl_event_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Event>(query, event, name, {size, value, size_ret});
}

Task::State profiledState(cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return Task::kBlocked;
    case CL_PROFILING_COMMAND_SUBMIT: return Task::kReady;
    case CL_PROFILING_COMMAND_START: return Task::kRunning;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return Task::kFinished;
    default: fail(CL_INVALID_VALUE, "unknown profiling query");
  }
}

cl_int getEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Event> event = lookup<Event>(handle);
    const Task::State state = profiledState(name);
    require(event->task()->timed(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event does not come from a queue with CL_QUEUE_PROFILING_ENABLE");
    require(event->status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    const Task& task = *event->task();
    InfoWriter(size, value, size_ret)
        .write<cl_ulong>(name == CL_PROFILING_COMMAND_END ? endTimeOf(task) : task.timeOf(state));
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateUserEvent = createUserEvent;
  table.clSetUserEventStatus = setUserEventStatus;
  table.clRetainEvent = retainEvent;
  table.clReleaseEvent = releaseEvent;
  table.clWaitForEvents = waitForEvents;
  table.clSetEventCallback = setEventCallback;
  table.clGetEventInfo = getEventInfo;
  table.clGetEventProfilingInfo = getEventProfilingInfo;
});

}  // namespace
}  // namespace plumbcl::icd
