#include "runtime/executable.h"

#include <algorithm>

#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/launch/launch.h"

namespace plumbcl::runtime {
namespace {

const protocol::KernelInfo& initialiserInfo() {
  static const auto* const info = new protocol::KernelInfo{.name = protocol::kInitialiserKernel, .sub_group_size = 1};
  return *info;
}

}  // namespace

Executable::Executable(std::shared_ptr<const protocol::Program> program, protocol::RunOptions options, bool is_checked)
    : source_(std::make_shared<CodeSource>(std::move(program), std::move(options), is_checked)) {
  for (const protocol::KernelInfo& info : source_->program().kernels) {
    kernels_.push_back(std::make_shared<KernelCode>(source_, info));
  }
  for (const protocol::KernelInfo& info : source_->program().inner_kernels) {
    inner_kernels_.push_back(std::make_shared<KernelCode>(source_, info));
  }
  if (variableBytes() != 0 || source_->program().has_constructors) {
    initialiser_ = std::make_shared<KernelCode>(source_, initialiserInfo());
  }
}

Executable::~Executable() {
  const std::unique_ptr<Storage> variables(variables_.load());
  if (!variables || !program().has_destructors || inner_kernels_.empty()) return;
  try {
    launchNow(*inner_kernels_.back(), NDRange{}, {}, variables->data());
  } catch (const std::exception&) {
    reportFailure(nullptr, "running a program's destructors", currentFailure());
  }
}

KernelCode* Executable::kernel(std::string_view name) const {
  const auto found = std::ranges::find_if(kernels_, [&](const auto& code) { return code->info().name == name; });
  return found == kernels_.end() ? nullptr : found->get();
}

std::unique_ptr<Storage> Executable::allocateVariables() const {
  // Early binaries do not state their alignment.
  const size_t alignment = std::max(source_->program().variable_alignment, Storage::kMaxAlignment);
  require(variableBytes() <= Device::maxAllocationBytes(), CL_OUT_OF_RESOURCES,
          "the program's variables need more than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  auto variables = std::make_unique<Storage>(std::max<uint64_t>(variableBytes(), 1), alignment);
  std::ranges::fill(variables->bytes(), std::byte{});
  return variables;
}

}  // namespace plumbcl::runtime
