#include "runtime/checker/host_bytes.h"

#include <algorithm>
#include <utility>

namespace plumbcl::runtime {
namespace {

using Role = Footprint::Role;

constexpr size_t kLeastWatchedBytes = size_t{64} << 10;

bool isHosts(const Footprint::Access& access) { return access.object.empty(); }

}  // namespace

void HostBytes::watchMemory(cl_mem memory, const ByteSet& bytes, bool is_hosts, CallSite site) {
  if (!memories_.contains(memory)) memories_.emplace(memory, WatchedMemory{Snapshot(bytes), is_hosts, site});
}

void HostBytes::watchTransfer(const WatchedCommand& command) {
  if (command.footprint.role != Role::Transfer || command.is_blocking) return;
  const size_t room = std::max(kTransferBudget - std::min(transfer_bytes_, kTransferBudget), kLeastWatchedBytes);
  ByteSet bytes;
  for (const Footprint::Access& access : command.footprint.accesses) {
    if (isHosts(access)) bytes.add(access.bytes & ByteSet(reinterpret_cast<const void*>(access.bytes.first()), room));
  }
  if (bytes.empty()) return;
  transfer_bytes_ += transfers_.emplace(&command, std::move(bytes)).first->second.bytes().size();
}

void HostBytes::forgetTransfer(const WatchedCommand& command) {
  if (const auto entry = transfers_.extract(&command)) transfer_bytes_ -= entry.mapped().bytes().size();
}

ByteSet HostBytes::settled(ByteSet bytes, bool mappings_count) const {
  for (const auto& [command, writer] : writers_) {
    if (mappings_count || !writer.is_mapping) bytes = bytes - writer.bytes;
  }
  return bytes;
}

bool HostBytes::checkTransfer(const WatchedCommand& command, DeferredFindings& findings) {
  const auto transfer = transfers_.find(&command);
  if (transfer == transfers_.end()) return true;
  const Snapshot& snapshot = transfer->second;
  const std::optional<Snapshot::Change> change = snapshot.findChange(settled(snapshot.bytes(), false));
  if (!change) return true;

  const Footprint::Access& access = *std::ranges::find_if(command.footprint.accesses, [&](const auto& candidate) {
    return isHosts(candidate) && candidate.bytes.contains(change->address);
  });
  const int64_t offset = change->address - access.bytes.first();
  const char* what = change->is_unmapped ? "is not mapped" : snapshot.looksFreed() ? "was freed or reused" : "changed";
  findings.add(
      {{.kind = FindingKind::HostPointer,
        .message = "the host memory that a non-blocking " + command.name() + (access.writes ? " writes " : " reads ") +
                   what + ", at offset " + std::to_string(offset) + " of its " + bytesText(access.bytes.size()) +
                   ", before the program has waited for the command",
        .offset = offset,
        .object_size = access.bytes.size()},
       command.site});
  forgetTransfer(command);
  return !change->is_unmapped && !access.writes;
}

bool HostBytes::checkMemory(const WatchedCommand& command, const Footprint::Access& access, bool is_about_to_run,
                            WatchedMemory& memory, DeferredFindings& findings) {
  if (memory.is_lost) return false;
  ByteSet bytes = settled(access.bytes, true);
  // Writing a buffer from its own host memory is the other lawful way to announce a change.
  for (const Footprint::Access& source : command.footprint.accesses) {
    if (is_about_to_run && source.memory == nullptr && !source.writes && !access.reads) bytes = bytes - source.bytes;
  }
  const std::optional<Snapshot::Change> change = memory.snapshot.findChange(bytes);
  if (!change) return true;

  memory.is_lost = memory.is_hosts && (change->is_unmapped || memory.snapshot.looksFreed());
  const int64_t offset = change->address - reinterpret_cast<uintptr_t>(access.object.data());
  const std::string object = access.argument.empty() ? "a memory object" : '\'' + access.argument + '\'';
  std::string message =
      command.name() + " uses " + object + ", whose " + (memory.is_hosts ? "CL_MEM_USE_HOST_PTR " : "") + "memory ";
  message += change->is_unmapped ? "is not mapped"
             : memory.is_lost    ? "has been freed"
                                 : "the host changed while it was not mapped for writing";
  findings.add(
      {{.kind = FindingKind::HostPointer,
        .kernel = command.footprint.kernel,
        .message = message + ", at offset " + std::to_string(offset) + " of " + bytesText(access.object.size()),
        .argument = access.argument,
        .offset = offset,
        .object_size = access.object.size()},
       command.site,
       {{memory.is_hosts ? "it was created here" : "it was first mapped here", memory.site}}});
  memory.snapshot.refresh(bytes);
  return !memory.is_lost;
}

bool HostBytes::check(const WatchedCommand& command, bool is_about_to_run, DeferredFindings& findings) {
  bool is_safe = checkTransfer(command, findings);
  for (const Footprint::Access& access : command.footprint.accesses) {
    const auto memory = memories_.find(access.root);
    if (memory != memories_.end()) is_safe &= checkMemory(command, access, is_about_to_run, memory->second, findings);
  }
  return is_safe;
}

void HostBytes::beginWriting(const WatchedCommand& writer) {
  Writer entry{writer.footprint.writes_anywhere ? ByteSet::everything() : ByteSet(),
               writer.footprint.role == Role::Map};
  for (const Footprint::Access& access : writer.footprint.accesses) {
    if (access.writes) entry.bytes.add(access.bytes);
  }
  if (!entry.bytes.empty()) writers_.emplace(&writer, std::move(entry));
}

bool HostBytes::checkUntouched(const WatchedCommand& writer, const ByteSet& bytes, DeferredFindings& findings) {
  ByteSet& written = writers_[&writer].bytes;
  const ByteSet all = std::exchange(written, written - bytes);
  bool is_safe = true;
  for (const Footprint::Access& access : writer.footprint.accesses) {
    const auto memory = memories_.find(access.root);
    if (memory == memories_.end() || !access.bytes.overlaps(bytes)) continue;
    is_safe &= checkMemory(writer, access, /*is_about_to_run=*/false, memory->second, findings);
  }
  written = all;
  return is_safe;
}

void HostBytes::endWriting(const WatchedCommand& writer) {
  const auto entry = writers_.extract(&writer);
  if (!entry) return;
  const auto& [bytes, is_mapping] = entry.mapped();
  for (auto& [handle, memory] : memories_) memory.snapshot.refresh(bytes);
  if (is_mapping) return;
  for (auto& [command, snapshot] : transfers_) snapshot.refresh(bytes);
}

}  // namespace plumbcl::runtime
