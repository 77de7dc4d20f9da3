#include "runtime/kernel.h"

#include <algorithm>

namespace plumbcl::runtime {
namespace {

bool sameSignature(const protocol::KernelInfo& a, const protocol::KernelInfo& b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const auto& x, const auto& y) {
    return x.kind == y.kind && x.size == y.size && x.type_name == y.type_name;
  });
}

std::vector<Kernel::Instance> findInstances(std::span<const Build> builds, std::string_view name) {
  std::vector<Kernel::Instance> instances;
  for (const Build& build : builds) {
    if (build.executable) instances.push_back({build.device.get(), build.executable, build.executable->kernel(name)});
  }
  if (std::ranges::none_of(instances, &Kernel::Instance::code)) {
    fail(CL_INVALID_KERNEL_NAME, "the program has no kernel named '" + std::string(name) + "'");
  }
  for (const Kernel::Instance& instance : instances) {
    require(instance.code && sameSignature(instance.code->info(), instances.front().code->info()),
            CL_INVALID_KERNEL_DEFINITION, "the kernel is not the same for all of the program's devices");
  }
  return instances;
}

}  // namespace

Kernel::Kernel(const Program::Attachment& attachment, std::string_view name)
    : ContextObject(Ref(attachment.program().context())),
      attachment_(attachment),
      instances_(findInstances(attachment.builds(), name)),
      arguments_(info()) {}

Kernel::Kernel(const Kernel& other)
    : ContextObject(Ref(other.context())),
      attachment_(other.attachment_),
      instances_(other.instances_),
      arguments_(other.arguments_) {}

const Kernel::Instance* Kernel::instanceFor(const Device& device) const {
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    const auto found = std::ranges::find(instances_, candidate, &Instance::device);
    if (found != instances_.end()) return &*found;
  }
  return nullptr;
}

uint64_t Kernel::localBytes(const Instance& instance) const {
  uint64_t total = 0;
  return __builtin_add_overflow(instance.code->info().local_variable_bytes, arguments_.localBytes(), &total)
             ? UINT64_MAX
             : total;
}

}  // namespace plumbcl::runtime
