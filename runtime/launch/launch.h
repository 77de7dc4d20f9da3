// The command that runs a kernel.
#pragma once

#include <memory>
#include <memory_resource>

#include "runtime/command.h"
#include "runtime/kernel.h"
#include "runtime/launch/range.h"
#include "runtime/queue.h"

namespace plumbcl::runtime {

struct DeviceQueues;

// For the kernels that the driver launches itself. It waits for the compiler if need be, and returns when all has run.
void launchNow(KernelCode& code, const NDRange& range, std::span<const BoundArgument> arguments, std::byte* variables,
               PlumbFamily* family = nullptr);

class Launch final : public Command {
 public:
  // Captures the arguments, and adds to `waits` whatever must be compiled first. Fails with clEnqueueNDRangeKernel's
  // codes.
  Launch(cl_command_type type, const Queue& queue, const Kernel& kernel, const Kernel::Instance& instance,
         const NDRange& range, WaitList& waits);
  ~Launch() override;

  cl_command_type type() const override { return type_; }
  bool needsWorkerStack() const override { return needs_worker_stack_; }
  bool isInstant() const override;
  void run() override;
  void describe(Footprint& footprint) const override;
  uint64_t ownEndTime() const override { return own_end_time_; }

 private:
  // Room for a dozen arguments, so that a usual launch is one allocation.
  static constexpr size_t kInlineBytes = 512;

  void runItself(std::byte* variables, PlumbFamily* family);

  cl_command_type type_;
  bool needs_worker_stack_ = false;
  std::shared_ptr<Executable> executable_;
  KernelCode& code_;
  NDRange range_;
  KernelCode::Choice choice_{};
  // For the program's variables, if they had no values yet at the enqueue.
  Variant* initialiser_ = nullptr;
  // Only for a kernel that uses them.
  std::unique_ptr<DeviceQueues> device_queues_;
  uint64_t own_end_time_ = 0;

  alignas(BoundArgument) std::byte inline_storage_[kInlineBytes];
  std::pmr::monotonic_buffer_resource storage_{inline_storage_, kInlineBytes, std::pmr::new_delete_resource()};
  BoundArguments arguments_;
};

}  // namespace plumbcl::runtime
