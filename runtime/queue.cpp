#include "runtime/queue.h"

#include <mutex>

#include "runtime/checker/commands.h"
#include "runtime/device_queue.h"
#include "runtime/event.h"
#include "scheduler/mutex.h"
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

  void watch(const Enqueued& enqueued) { watched_ = watchCommand(enqueued); }

  uint64_t endTime() const { return own_end_time_ != 0 ? own_end_time_ : timeOf(kFinished); }

 private:
  int run() noexcept override {
    try {
      watched_ ? runWatched(watched_, *command_) : command_->run();
      if (timed()) own_end_time_ = command_->ownEndTime();
      return CL_COMPLETE;
    } catch (...) {
      const Failure failure = currentFailure();
      reportFailure(tryLookup<Context>(context_).get(), "running a command", failure);
      return failure.code;
    }
  }

  void dispose() noexcept override {
    command_.reset();
    watched_.reset();
  }

  std::unique_ptr<Command> command_;
  // Only in a debug context.
  std::shared_ptr<WatchedCommand> watched_;
  // A handle, as a counted reference would be contended by every command.
  cl_context context_;
  uint64_t own_end_time_ = 0;
};

struct ListedStream {
  const Context* context;
  std::weak_ptr<scheduler::Stream> stream;
};

scheduler::GlobalMutex streams_mutex;

// Every stream that has a queue or unfinished commands, and some that have died.
std::vector<ListedStream>& listedStreams() {
  static auto* const streams = new std::vector<ListedStream>;
  return *streams;
}

std::shared_ptr<scheduler::Stream> makeStream(const Context& context, scheduler::Pool& pool) {
  auto stream = std::make_shared<scheduler::Stream>(pool);
  const std::lock_guard lock(streams_mutex);
  std::vector<ListedStream>& streams = listedStreams();
  if (streams.size() == streams.capacity()) {
    std::erase_if(streams, [](const ListedStream& listed) { return listed.stream.expired(); });
  }
  streams.push_back({&context, stream});
  return stream;
}

// Commands may use the context's SVM, and the memory that its destructor callbacks free.
class KeepContext final : public scheduler::Task {
 public:
  KeepContext(Context& context, std::shared_ptr<scheduler::Stream> stream)
      : context_(context), stream_(std::move(stream)) {}

 private:
  void dispose() noexcept override {
    stream_ = nullptr;
    context_ = nullptr;
  }

  Ref<Context> context_;
  // For finishQueuesOf().
  std::shared_ptr<scheduler::Stream> stream_;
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
      stream_(makeStream(this->context(), started(device_->pool()))) {}

Queue::~Queue() {
  if (isOnDevice(*this)) forgetDefaultDeviceQueue(*this);
  if (stream_->idle()) return;
  try {
    stream_->submit(std::make_shared<KeepContext>(context(), stream_), {}, {.after_earlier = true});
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
  const Command& enqueued = *command;
  std::shared_ptr<scheduler::Task> task = std::make_shared<CommandTask>(std::move(command), context().handle(), timed);
  Ref<Event> event = wants_event ? make<Event>(Ref(this), type, task) : nullptr;
  if (context().isDebug())
    static_cast<CommandTask&>(*task).watch({enqueued, context().handle(), handle(), task, waits, ordering, blocking});
  if (blocking) {
    stream_->submit(task, waits, ordering, /*about_to_wait=*/true);
    if (context().isDebug()) {
      task->wait();
      noteSeenEnded(*task);
    }
    awaitSuccess(*task);
  } else {
    stream_->submit(std::move(task), waits, ordering);
  }
  return event;
}

void Queue::flush() { stream_->flush(); }

void Queue::finish() {
  if (!context().isDebug()) return stream_->finish();
  const auto covered = pendingOn(handle());
  stream_->finish();
  noteSeenEnded(covered);
}

void finishQueuesOf(const Context& context) {
  const auto covered = pendingIn(context.handle());
  std::unique_lock lock(streams_mutex);
  const std::vector<ListedStream> streams = listedStreams();
  lock.unlock();
  for (const ListedStream& listed : streams) {
    if (const auto stream = listed.context == &context ? listed.stream.lock() : nullptr) stream->finish();
  }
  if (context.isDebug()) noteSeenEnded(covered);
}

uint64_t endTimeOf(const scheduler::Task& command) { return static_cast<const CommandTask&>(command).endTime(); }

}  // namespace plumbcl::runtime
