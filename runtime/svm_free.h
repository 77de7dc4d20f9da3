// clEnqueueSVMFree's command.
#pragma once

#include <vector>

#include "runtime/checker/footprint.h"
#include "runtime/command.h"
#include "runtime/queue.h"

namespace plumbcl::runtime {

class SvmFree final : public Command {
 public:
  // If there is one, it does the freeing.
  using Callback = void(CL_CALLBACK*)(cl_command_queue queue, cl_uint count, void** pointers, void* user_data);

  SvmFree(Ref<Queue> queue, std::vector<void*> pointers, Callback callback, void* user_data)
      : queue_(std::move(queue)), pointers_(std::move(pointers)), callback_(callback), user_data_(user_data) {}

  cl_command_type type() const override { return CL_COMMAND_SVM_FREE; }
  void run() override {
    if (callback_) return callback_(queue_->handle(), pointers_.size(), pointers_.data(), user_data_);
    for (void* pointer : pointers_) queue_->context().svm().free(pointer);
  }
  bool needsWorkerStack() const override { return callback_ != nullptr; }
  void describe(Footprint& footprint) const override {
    footprint.role = Footprint::Role::Free;
    for (const void* pointer : pointers_) footprint.add(pointer, Footprint::kWrite);
    footprint.writes_anywhere = callback_ != nullptr;
  }

 private:
  Ref<Queue> queue_;
  std::vector<void*> pointers_;
  Callback callback_;
  void* user_data_;
};

}  // namespace plumbcl::runtime
