// The command that runs a kernel.
#pragma once

#include <memory>
#include <memory_resource>

#include "runtime/command.h"
#include "runtime/kernel.h"
#include "runtime/launch/range.h"
#include "runtime/queue.h"

namespace plumbcl::runtime {

class Launch final : public Command {
 public:
  // Captures the arguments, and adds to `waits` whatever must be compiled first. Fails with clEnqueueNDRangeKernel's
  // codes.
  Launch(cl_command_type type, const Kernel& kernel, const Kernel::Instance& instance, const NDRange& range,
         WaitList& waits);

  cl_command_type type() const override { return type_; }
  bool needsWorkerStack() const override { return needs_worker_stack_; }
  bool isInstant() const override;
  void run() override;
  void describe(Footprint& footprint) const override;

 private:
  // Room for a dozen arguments, so that a usual launch is one allocation.
  static constexpr size_t kInlineBytes = 512;

  cl_command_type type_;
  bool needs_worker_stack_ = false;
  std::shared_ptr<Executable> executable_;
  KernelCode& code_;
  NDRange range_;
  KernelCode::Choice choice_{};
  // For the program's variables, if they had no values yet at the enqueue.
  Variant* initialiser_ = nullptr;

  alignas(BoundArgument) std::byte inline_storage_[kInlineBytes];
  std::pmr::monotonic_buffer_resource storage_{inline_storage_, kInlineBytes, std::pmr::new_delete_resource()};
  BoundArguments arguments_;
};

}  // namespace plumbcl::runtime
