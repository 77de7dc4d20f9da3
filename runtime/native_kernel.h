// A host function, run as a command.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/checker/footprint.h"
#include "runtime/command.h"
#include "runtime/memory.h"

namespace plumbcl::runtime {

class NativeKernel final : public Command {
 public:
  using Function = void(CL_CALLBACK*)(void* arguments);

  NativeKernel(Function function, std::span<const std::byte> arguments)
      : function_(function), arguments_(arguments.begin(), arguments.end()) {}

  // Stores the address of the buffer's bytes in the arguments; null for no buffer.
  void pass(Ref<Buffer> buffer, size_t offset) {
    const void* address = buffer ? buffer->data() : nullptr;
    std::memcpy(&arguments_[offset], &address, sizeof address);
    buffers_.push_back(std::move(buffer));
  }

  cl_command_type type() const override { return CL_COMMAND_NATIVE_KERNEL; }
  void run() override { function_(arguments_.empty() ? nullptr : arguments_.data()); }
  bool needsWorkerStack() const override { return true; }
  void describe(Footprint& footprint) const override { footprint.writes_anywhere = true; }

 private:
  Function function_;
  std::vector<std::byte> arguments_;
  std::vector<Ref<Buffer>> buffers_;
};

}  // namespace plumbcl::runtime
