#include "runtime/event.h"

#include <algorithm>

#include "runtime/checker/commands.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {
namespace {

using scheduler::Task;

// OpenCL counts down to CL_COMPLETE as the scheduler counts up to kFinished.
static_assert(CL_QUEUED - Task::kReady == CL_SUBMITTED && CL_QUEUED - Task::kRunning == CL_RUNNING &&
              CL_QUEUED - Task::kFinished == CL_COMPLETE);

cl_int errorOf(const Task& task) {
  switch (const int outcome = task.outcome()) {
    case Task::kDependencyFailed: return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    case Task::kLostInFork: return CL_OUT_OF_RESOURCES;
    default: return outcome;
  }
}

// The application is about to learn the status.
void noteSeen(const Event& event, cl_int status) {
  if (!event.context().isDebug() || status > CL_RUNNING) return;
  status == CL_RUNNING ? noteSeenRunning(*event.task()) : noteSeenEnded(*event.task());
}

}  // namespace

Event::Event(Ref<Queue> queue, cl_command_type type, std::shared_ptr<Task> task)
    : ContextObject(Ref(queue->context())), queue_(std::move(queue)), type_(type), task_(std::move(task)) {}

Event::Event(Ref<Context> context)
    : ContextObject(std::move(context)), type_(CL_COMMAND_USER), task_(std::make_shared<Task>()) {}

Event::~Event() {
  // Nobody can set it any more, so what waits for it fails rather than hangs.
  if (!queue_ && !task_->finished()) setStatus(CL_INVALID_EVENT);
}

cl_int Event::status() const {
  // In this order, as a failure shows before the task finishes.
  const cl_int status = CL_QUEUED - task_->settledState();
  const cl_int error = errorOf(*task_);
  noteSeen(*this, error ? error : status);
  if (error) return error;
  return queue_ ? status : std::min(status, CL_SUBMITTED);
}

bool Event::setStatus(cl_int status) {
  if (context().isDebug()) noteUserEventSet(*task_);
  return task_->finishByHand(status);
}

void Event::addCallback(cl_int status, Callback callback, void* user_data) {
  const auto state = !queue_ && status == CL_SUBMITTED ? Task::kBlocked : static_cast<Task::State>(CL_QUEUED - status);
  task_->whenReached(state, [event = Ref(this), status, callback, user_data] {
    const cl_int error = errorOf(*event->task_);
    noteSeen(*event, error ? error : status);
    callApplication(&event->context(), "an event's callback",
                    [&] { callback(event->handle(), error ? error : status, user_data); });
  });
}

void awaitSuccess(Task& task) {
  task.wait();
  const cl_int error = errorOf(task);
  require(task.outcome() != Task::kDependencyFailed, error, "the command waited for an event that failed");
  require(task.outcome() != Task::kLostInFork, error, "another thread was running the command when the process forked");
  require(error == CL_SUCCESS, error, "the command failed");
}

}  // namespace plumbcl::runtime
