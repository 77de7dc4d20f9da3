// An event is the application's view of a task. The task does not know it, so an event dies with its last release, and
// a command for which none is asked has none.
#pragma once

#include <memory>

#include "runtime/context.h"
#include "runtime/queue.h"

namespace plumbcl::runtime {

class Event final : public ContextObject<cl_event, Kind::Event> {
 public:
  using Callback = void(CL_CALLBACK*)(cl_event event, cl_int status, void* user_data);

  Event(Ref<Queue> queue, cl_command_type type, std::shared_ptr<scheduler::Task> task);
  // A user event.
  explicit Event(Ref<Context> context);
  ~Event() override;

  // Null for a user event.
  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  const std::shared_ptr<scheduler::Task>& task() const { return task_; }

  cl_int status() const;
  // For a user event. False if it has been set before.
  bool setStatus(cl_int status);
  // `status` is CL_SUBMITTED, CL_RUNNING or CL_COMPLETE.
  void addCallback(cl_int status, Callback callback, void* user_data);

 private:
  Ref<Queue> queue_;
  cl_command_type type_;
  std::shared_ptr<scheduler::Task> task_;
};

// Waits for the task and fails, with the reason, if it did not succeed.
void awaitSuccess(scheduler::Task& task);

}  // namespace plumbcl::runtime
