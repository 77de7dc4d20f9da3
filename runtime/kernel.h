// A kernel object: a function of a built program, and the arguments set so far.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/launch/arguments.h"
#include "runtime/program.h"

namespace plumbcl::runtime {

class Kernel final : public ContextObject<cl_kernel, Kind::Kernel> {
 public:
  // The kernel as built for one device.
  struct Instance {
    const Device* device;
    std::shared_ptr<Executable> executable;
    KernelCode* code;
  };

  // Fails with clCreateKernel's codes.
  Kernel(const Program::Attachment& attachment, std::string_view name);
  // clCloneKernel
  explicit Kernel(const Kernel& other);

  Program& program() const { return attachment_.program(); }
  // Its arguments are the same for every device.
  const protocol::KernelInfo& info() const { return instances_.front().code->info(); }
  const std::vector<Instance>& instances() const { return instances_; }
  // Null if the program is not built for the device or one that it is part of.
  const Instance* instanceFor(const Device& device) const;

  Arguments& arguments() { return arguments_; }
  const Arguments& arguments() const { return arguments_; }

  // CL_KERNEL_LOCAL_MEM_SIZE. It saturates.
  uint64_t localBytes(const Instance& instance) const;

 private:
  Program::Attachment attachment_;
  std::vector<Instance> instances_;
  Arguments arguments_;
};

}  // namespace plumbcl::runtime
