#include "runtime/queue.h"

#include "runtime/event.h"
#include "scheduler/pool.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {
namespace {

class CommandTask final : public scheduler::Task {
 public:
  CommandTask(std::unique_ptr<Command> command, cl_context context, bool timed)
      : Task({.timed = timed, .needs_worker_stack = command->needsWorkerStack(), .instant = command->isInstant()}),
        command_(std::move(command)),
        context_(context) {}

  uint64_t endTime() const { return own_end_time_ != 0 ? own_end_time_ : timeOf(kFinished); }

 private:
  int run() noexcept override {
    try {
      command_->run();
      if (timed()) own_end_time_ = command_->ownEndTime();
      return CL_COMPLETE;
    } catch (...) {
      const Failure failure = currentFailure();
      reportFailure(tryLookup<Context>(context_).get(), "running a command", failure);
      return failure.code;
    }
  }

  void dispose() noexcept override { command_.reset(); }

  std::unique_ptr<Command> command_;
  // A handle, as a counted reference would be contended by every command.
  cl_context context_;
  uint64_t own_end_time_ = 0;
};

// Commands may use the context's SVM, and the memory that its destructor callbacks free.
class KeepContext final : public scheduler::Task {
 public:
  explicit KeepContext(Context& context) : context_(context) {}

 private:
  void dispose() noexcept override { context_ = nullptr; }

  Ref<Context> context_;
};

scheduler::Ordering orderingOf(cl_command_type type, bool has_waits, cl_command_queue_properties properties) {
  if (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) return {.after_earlier = true};
  return {.after_earlier = !has_waits && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER),
          .before_later = type == CL_COMMAND_BARRIER};
}

scheduler::Pool& started(scheduler::Pool& pool) {
  require(pool.start(), CL_OUT_OF_RESOURCES, "the system refuses to start a worker thread");
  return pool;
}

}  // namespace

Queue::Queue(Ref<Context> context, Ref<Device> device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : ContextObject(std::move(context)),
      device_(std::move(device)),
      properties_(properties),
      property_list_(std::move(property_list)),
      stream_(std::make_unique<scheduler::Stream>(started(device_->pool()))) {}

Queue::~Queue() {
  if (stream_->idle()) return;
  try {
    stream_->submit(std::make_shared<KeepContext>(context()), {}, {.after_earlier = true});
  } catch (const std::bad_alloc&) {
    // For ever, then.
    Ref(context()).leak();
  }
}

cl_command_queue_properties Queue::changeProperties(cl_command_queue_properties which, bool enable) {
  if (which & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) finish();
  return enable ? properties_.fetch_or(which) : properties_.fetch_and(~which);
}

Ref<Event> Queue::enqueue(std::unique_ptr<Command> command, const WaitList& waits, bool blocking, bool wants_event) {
  const cl_command_type type = command->type();
  const scheduler::Ordering ordering = orderingOf(type, !waits.empty(), properties());
  const bool timed = wants_event && (properties() & CL_QUEUE_PROFILING_ENABLE);
  std::shared_ptr<scheduler::Task> task = std::make_shared<CommandTask>(std::move(command), context().handle(), timed);
  Ref<Event> event = wants_event ? make<Event>(Ref(this), type, task) : nullptr;
  if (blocking) {
    stream_->submit(task, waits, ordering, /*about_to_wait=*/true);
    awaitSuccess(*task);
  } else {
    stream_->submit(std::move(task), waits, ordering);
  }
  return event;
}

void Queue::flush() { stream_->flush(); }

void Queue::finish() { stream_->finish(); }

uint64_t endTimeOf(const scheduler::Task& command) { return static_cast<const CommandTask&>(command).endTime(); }

}  // namespace plumbcl::runtime
