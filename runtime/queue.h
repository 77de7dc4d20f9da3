// A command queue: it turns commands into the scheduler's tasks.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "runtime/command.h"
#include "runtime/context.h"

namespace plumbcl::scheduler {
class Stream;
class Task;
}  // namespace plumbcl::scheduler

namespace plumbcl::runtime {

class Event;

using WaitList = std::vector<std::shared_ptr<scheduler::Task>>;

class Queue final : public ContextObject<cl_command_queue, Kind::Queue> {
 public:
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Ref<Context> context, Ref<Device> device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> property_list);
  // Commands that are still queued run all the same.
  ~Queue() override;

  Device& device() const { return *device_; }
  cl_command_queue_properties properties() const { return properties_.load(std::memory_order_relaxed); }
  std::span<const cl_queue_properties> propertyList() const { return property_list_; }
  // Returns the properties as they were.
  cl_command_queue_properties changeProperties(cl_command_queue_properties which, bool enable);

  // A blocking call returns when the command has finished, and fails if it failed. The result is null unless
  // `wants_event`.
  Ref<Event> enqueue(std::unique_ptr<Command> command, const WaitList& waits, bool blocking, bool wants_event);
  void flush();
  void finish();

 private:
  Ref<Device> device_;
  std::atomic<cl_command_queue_properties> properties_;
  std::vector<cl_queue_properties> property_list_;
  std::shared_ptr<scheduler::Stream> stream_;
};

// CL_PROFILING_COMMAND_END of a command that has completed, which is before the kernels that it enqueued have.
uint64_t endTimeOf(const scheduler::Task& command);

// Waits for all that has been enqueued in the context, also on queues that have been released since.
void finishQueuesOf(const Context& context);

}  // namespace plumbcl::runtime
