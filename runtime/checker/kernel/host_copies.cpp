#include "runtime/checker/kernel/host_copies.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "kernel-lib/abi/checks.h"
#include "runtime/checker/byte_set.h"
#include "runtime/checker/commands.h"
#include "runtime/checker/host_memory.h"
#include "runtime/checker/kernel/initialisation.h"

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;

// Each launch pays for the copy, however little of it the kernel uses.
constexpr size_t kMostCopiedBytes = size_t{256} << 20;

const Memory* rootOf(const Memory* memory) { return memory->parent() != nullptr ? rootOf(memory->parent()) : memory; }

bool isAccessed(const protocol::Usage& usage) { return usage.reads || usage.writes || usage.updates; }

}  // namespace

HostCopies::Copy::Copy(std::span<std::byte> original, bool may_change)
    : host(original), room(host.size() * (may_change ? 2 : 1) + kPlumbAlignment) {
  // It is aligned as the original is.
  const uintptr_t distance = reinterpret_cast<uintptr_t>(host.data()) - reinterpret_cast<uintptr_t>(room.as<void>());
  bytes = room.as<std::byte>() + distance % kPlumbAlignment;
  before = may_change ? bytes + host.size() : nullptr;
  copyCarefully(bytes, host.data(), host.size());
  if (may_change) std::memcpy(before, bytes, host.size());
}

HostCopies::HostCopies(const Execution& execution, const protocol::CheckTable& table) {
  if (execution.code.executor != protocol::Executor::Checked || !guardsTransfers()) return;
  if (execution.code.info.may_wait || isAccessed(table.objects[kPlumbSystemObject].usage)) return;

  std::map<const Memory*, protocol::Usage> buffers;
  ByteSet images;
  for (const protocol::CheckedObject& object : table.objects) {
    if (object.kind != protocol::ObjectKind::Argument) continue;
    const BoundArgument& argument = execution.arguments[object.argument];
    const ArgumentKind kind = execution.kernel.arguments[object.argument].kind;
    if (kind == ArgumentKind::Image) images.add(argument.allocation.data(), argument.allocation.size());
    if (kind != ArgumentKind::Global && kind != ArgumentKind::Constant) continue;
    if (argument.memory) buffers[rootOf(argument.memory.get())].include(object.usage);
    // A pointer to system memory could reach anything.
    if (argument.word != 0 && argument.allocation.empty()) return;
  }

  for (const auto& [buffer, usage] : buffers) {
    const std::span bytes(buffer->data(), buffer->size());
    if (buffer->hostPointer() == nullptr || findAllocation(bytes.data()) || bytes.size() > kMostCopiedBytes) continue;
    const ByteSet own(bytes);
    const auto overlaps = [&](const auto& other) { return own.overlaps({other.first->data(), other.first->size()}); };
    if (own.overlaps(images) || std::ranges::count_if(buffers, overlaps) > 1) continue;
    if (isAccessed(usage) && !usage.updates && !usage.escapes) copies_.emplace_back(bytes, usage.writes);
  }
}

uint64_t HostCopies::addressFor(const BoundArgument& argument) const {
  for (const Copy& copy : copies_) {
    const uint64_t offset = argument.word - reinterpret_cast<uint64_t>(copy.host.data());
    if (offset < copy.host.size()) return reinterpret_cast<uint64_t>(copy.bytes + offset);
  }
  return argument.word;
}

void HostCopies::writeBack() const {
  for (const Copy& copy : copies_) {
    if (copy.before != nullptr && checkUntouched(ByteSet(copy.host))) writeChanges(copy.host, copy.bytes, copy.before);
  }
}

}  // namespace plumbcl::runtime
