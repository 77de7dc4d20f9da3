#include "runtime/launch/facts.h"

#include <cstddef>
#include <cstring>
#include <functional>
#include <optional>

#include "kernel-lib/abi/image.h"

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

std::optional<uint64_t> bitsOf(const protocol::ArgumentInfo& parameter, const BoundArgument& argument) {
  if (parameter.kind == ArgumentKind::Sampler) return argument.word;
  const auto* bytes = reinterpret_cast<const std::byte*>(argument.word);
  uint64_t bits = 0;
  if (parameter.kind == ArgumentKind::Image) {
    std::memcpy(&bits, bytes + offsetof(PlumbImage, layout), sizeof bits);
  } else if (parameter.kind == ArgumentKind::Value && parameter.passing <= protocol::Passing::Int64) {
    std::memcpy(&bits, bytes, parameter.size);
  } else {
    return std::nullopt;
  }
  return bits;
}

void addArgumentFacts(const protocol::KernelInfo& kernel, std::span<const BoundArgument> arguments,
                      protocol::Facts& facts) {
  facts.small_buffers = facts.disjoint_buffers = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const protocol::ArgumentInfo& parameter = kernel.arguments[i];
    const bool is_pointer = parameter.kind == ArgumentKind::Global || parameter.kind == ArgumentKind::Constant;
    const std::span<const std::byte> allocation = arguments[i].allocation;
    if (allocation.empty()) {
      // System SVM: it could reach anything.
      if (is_pointer && arguments[i].word != 0) facts.small_buffers = facts.disjoint_buffers = false;
      continue;
    }
    if (is_pointer && allocation.size() > protocol::kSmallLimit) facts.small_buffers = false;
    for (size_t j = 0; j < i && facts.disjoint_buffers; ++j) {
      const bool may_write = parameter.may_write || kernel.arguments[j].may_write;
      if (may_write && overlap(allocation, arguments[j].allocation)) facts.disjoint_buffers = false;
    }
  }
}

}  // namespace

protocol::Facts launchFacts(const protocol::KernelInfo& kernel, const NDRange& range,
                            std::span<const BoundArgument> arguments) {
  protocol::Facts facts{.no_global_offset = range.offset == Sizes{}, .small_range = true};
  // A lone group's size is that of a small problem, and the next will differ. Without barriers it hardly matters.
  const bool is_incidental = range.local == range.global && !kernel.has_barrier && kernel.required_local_size[0] == 0;
  const bool knows_local_size = kernel.sees_groups && range.isUniform() && !is_incidental;
  for (size_t d = 0; d < range.global.size(); ++d) {
    if (knows_local_size) facts.local_size[d] = range.local[d];
    if (range.offset[d] + range.global[d] > protocol::kSmallLimit) facts.small_range = false;
  }
  addArgumentFacts(kernel, arguments, facts);
  return facts;
}

std::vector<protocol::KnownArgument> hingeValues(const protocol::KernelInfo& kernel,
                                                 std::span<const protocol::Hinge> hinges,
                                                 std::span<const BoundArgument> arguments) {
  std::vector<protocol::KnownArgument> values;
  for (const auto& [index, up_to] : hinges) {
    const std::optional<uint64_t> bits = bitsOf(kernel.arguments[index], arguments[index]);
    if (bits && *bits <= up_to) values.push_back({index, *bits});
  }
  return values;
}

std::vector<protocol::KnownArgument> allValues(const protocol::KernelInfo& kernel,
                                               std::span<const BoundArgument> arguments) {
  std::vector<protocol::KnownArgument> values;
  for (uint32_t index = 0; index < arguments.size(); ++index) {
    if (const std::optional<uint64_t> bits = bitsOf(kernel.arguments[index], arguments[index]))
      values.push_back({index, *bits});
  }
  return values;
}

}  // namespace plumbcl::runtime
