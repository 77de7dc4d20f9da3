#include "runtime/checker/conflicts.h"

#include <algorithm>
#include <utility>

namespace plumbcl::runtime {
namespace {

using Role = Footprint::Role;

ByteSet conflictingBytes(const Accesses& a, const Accesses& b) {
  ByteSet bytes = a.writes & b.writes;
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    bytes.add(one->writes & other->reads);
    bytes.add(one->updates & other->reads);
    bytes.add(one->updates & other->writes);
  }
  return bytes;
}

const Footprint::Access* accessAt(const WatchedCommand& command, uintptr_t address) {
  const auto& accesses = command.footprint.accesses;
  const auto found = std::ranges::find_if(accesses, [&](const auto& access) { return access.bytes.contains(address); });
  return found == accesses.end() ? nullptr : &*found;
}

std::string verbOf(const WatchedCommand& command, uintptr_t address) {
  const bool writes = command.used.changes(address);
  switch (command.footprint.role) {
    case Role::Map: return writes ? "maps for writing" : "maps for reading";
    case Role::Unmap: return "writes back";
    case Role::Free: return "frees";
    default: return writes ? "writes" : "reads";
  }
}

// Fills in the object, and returns "16 bytes at offset 32 of 'out'".
std::string describeBytes(const ByteSet& bytes, const WatchedCommand& command, const WatchedCommand& other,
                          Finding& finding) {
  const Footprint::Access* access = accessAt(command, bytes.first());
  if (const Footprint::Access* alias = accessAt(other, bytes.first());
      alias && (!access || (access->argument.empty() && !alias->argument.empty()))) {
    access = alias;
  }
  finding.size = bytes.ranges()[0].size();
  if (access == nullptr || access->object.empty()) return bytesText(*finding.size) + " of host memory";
  finding.argument = access->argument;
  finding.offset = bytes.first() - reinterpret_cast<uintptr_t>(access->object.data());
  finding.object_size = access->object.size();
  const std::string object = !access->argument.empty() ? '\'' + access->argument + '\''
                             : access->memory          ? "a memory object"
                                                       : "an SVM allocation";
  return bytesText(*finding.size) + " at offset " + std::to_string(*finding.offset) + " of " + object;
}

HostFinding describeConflict(const ByteSet& bytes, const WatchedCommand& command, const WatchedCommand& other,
                             bool is_open_mapping) {
  const bool frees = command.footprint.role == Role::Free || other.footprint.role == Role::Free;
  Finding finding{.kind = frees ? FindingKind::UseAfterFree : FindingKind::Race,
                  .kernel = command.footprint.kernel.empty() ? other.footprint.kernel : command.footprint.kernel};
  const uintptr_t address = bytes.first();
  finding.message =
      command.name() + ' ' + verbOf(command, address) + ' ' + describeBytes(bytes, command, other, finding);
  if (is_open_mapping) {
    finding.message += std::string(" while they are mapped for ") + (other.used.writes.empty() ? "reading" : "writing");
    return {finding, command.site, {{"they were mapped here", other.site}}};
  }
  finding.message += ", which " + other.name() + ' ' + verbOf(other, address) + ", and nothing orders the two commands";
  return {finding, command.site, {{other.name() + " was enqueued here", other.site}}};
}

// The pointer that a map returns is the host's to use, also as the host's side of a transfer.
bool usesOnlyThroughMapping(const WatchedCommand& command, const WatchedCommand& map) {
  const Footprint::Access& mapped = map.footprint.accesses[0];
  if (command.footprint.role == Role::Launch) return false;
  if (mapped.memory == nullptr) return command.type != CL_COMMAND_SVM_MEMFILL && command.footprint.role != Role::Map;
  return std::ranges::none_of(command.footprint.accesses, [&](const Footprint::Access& access) {
    return access.memory != nullptr && access.bytes.overlaps(mapped.bytes);
  });
}

}  // namespace

void checkConflict(const std::shared_ptr<WatchedCommand>& command, const std::shared_ptr<WatchedCommand>& other,
                   bool is_open_mapping, DeferredFindings& findings) {
  const ByteSet bytes = conflictingBytes(command->used, other->used);
  // Any launch may reach SVM through a pointer in memory.
  const bool may_reach = is_open_mapping && !command->is_exact && other->footprint.accesses[0].memory == nullptr;
  if (bytes.empty() && !may_reach) return;
  if (is_open_mapping && usesOnlyThroughMapping(*command, *other)) return;

  if (!command->is_exact) {
    command->suspects.emplace_back(other, is_open_mapping);
  } else if (!other->is_exact) {
    other->suspects.emplace_back(command, false);
  } else if (!is_open_mapping && command->place < other->place) {
    // The report is at the later one, whichever ran last.
    findings.add(describeConflict(bytes, *other, *command, false));
  } else {
    findings.add(describeConflict(bytes, *command, *other, is_open_mapping));
  }
}

void settleLaunch(const std::shared_ptr<WatchedCommand>& launch, Accesses used, DeferredFindings& findings) {
  launch->used = std::move(used);
  launch->is_exact = true;
  for (const auto& [other, is_open_mapping] : std::exchange(launch->suspects, {})) {
    checkConflict(launch, other, is_open_mapping, findings);
  }
}

}  // namespace plumbcl::runtime
