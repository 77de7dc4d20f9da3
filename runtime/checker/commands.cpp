#include "runtime/checker/commands.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/checker/allocations.h"
#include "runtime/checker/checks.h"
#include "runtime/checker/command_order.h"
#include "runtime/checker/conflicts.h"
#include "runtime/checker/host_bytes.h"
#include "runtime/checker/host_memory.h"
#include "runtime/checker/objects.h"
#include "runtime/checker/sink.h"
#include "runtime/memory.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using Role = Footprint::Role;
using Watched = std::shared_ptr<WatchedCommand>;

bool isOn(FindingKind kind) { return enabledChecks().has(kind); }

// A mapping is open from when its map takes its place until its unmap does. The host may write to it from when it
// knows that the map has ended.
class Watcher {
 public:
  CommandOrder order;
  HostBytes host_bytes;

  void place(const Watched& command, DeferredFindings& findings) {
    const Role role = command->footprint.role;
    command->place = ++places_;
    if (role == Role::Unmap) closeMapping(*command, findings);
    if (!command->footprint.accesses.empty() || role == Role::Launch) {
      for (const Watched& other : order.unorderedWith(*command)) {
        if (!isOpen(other)) checkConflict(command, other, false, findings);
      }
      for (const Watched& map : mappings_) {
        if (role != Role::Unmap && role != Role::Free) checkConflict(command, map, true, findings);
      }
    }
    if (role == Role::Map) openMapping(command);
  }

  void retire(const WatchedCommands& ended, DeferredFindings& findings) {
    for (const Watched& command : ended) {
      if (command->footprint.role != Role::Unmap) host_bytes.check(*command, /*is_about_to_run=*/false, findings);
      takeAsEnded(command);
    }
  }

  // There are too many to keep track of.
  void dropExcess(DeferredFindings& findings) {
    const Watched oldest = order.takeExcess();
    if (!oldest) return;
    if (!oldest->isPlaced() && oldest->footprint.role == Role::Unmap) closeMapping(*oldest, findings);
    if (!oldest->isPlaced() && oldest->footprint.role == Role::Map) openMapping(oldest);
    takeAsEnded(oldest);
  }

  // The addresses may be reused.
  void forget(const ByteSet& bytes, cl_mem memory) {
    std::erase_if(mappings_, [&](const Watched& map) {
      const Footprint::Access& mapped = map->footprint.accesses[0];
      const bool is_gone = memory ? mapped.memory == memory : mapped.bytes.overlaps(bytes);
      if (is_gone) host_bytes.endWriting(*map);
      return is_gone;
    });
    for (const Watched& command : usersOf(bytes)) {
      auto& [reads, writes, updates] = command->used;
      for (ByteSet* set : {&reads, &writes, &updates}) *set = *set - bytes;
    }
  }

  WatchedCommands usersOf(const ByteSet& bytes) const {
    WatchedCommands users;
    for (const Watched& command : order.pending()) {
      const auto uses = [&](const Footprint::Access& access) { return access.bytes.overlaps(bytes); };
      if (std::ranges::any_of(command->footprint.accesses, uses) || command->reached.overlaps(bytes))
        users.push_back(command);
    }
    return users;
  }

 private:
  bool isOpen(const Watched& command) const { return std::ranges::find(mappings_, command) != mappings_.end(); }

  void takeAsEnded(const Watched& command) {
    host_bytes.forgetTransfer(*command);
    if (isOpen(command)) host_bytes.beginWriting(*command);
  }

  void openMapping(const Watched& map) {
    if (!map->footprint.accesses.empty()) mappings_.push_back(map);
  }

  // Gives the unmap the bytes that it writes back.
  void closeMapping(WatchedCommand& unmap, DeferredFindings& findings) {
    const std::vector<Footprint::Access> named = std::exchange(unmap.footprint.accesses, {});
    unmap.used = {};
    const auto found = std::ranges::find_if(mappings_, [&](const Watched& map) {
      const Footprint::Access& mapped = map->footprint.accesses[0];
      return !named.empty() && mapped.memory == named[0].memory && mapped.bytes.first() == named[0].bytes.first();
    });
    if (found == mappings_.end()) return;
    const Watched map = std::move(*found);
    mappings_.erase(found);
    host_bytes.endWriting(*map);
    // It finds writes to a mapping that is for reading, or that the host did not wait for.
    if (map->has_run) host_bytes.check(*map, /*is_about_to_run=*/false, findings);
    if (map->used.writes.empty()) return;
    unmap.footprint.accesses = map->footprint.accesses;
    unmap.used.writes = map->used.writes;
  }

  WatchedCommands mappings_;
  uint64_t places_ = 0;
};

scheduler::GlobalMutex watcher_mutex;

// Needs the lock.
Watcher& watcher() {
  static auto* const instance = new Watcher;
  return *instance;
}

// Does `work` with the lock held, and then reports what it found.
template <typename Work>
auto withWatcher(const Work& work) {
  DeferredFindings findings;
  const std::lock_guard lock(watcher_mutex);
  return work(watcher(), findings);
}

template <typename Handle>
WatchedCommands pendingWith(Handle WatchedCommand::* field, Handle handle) {
  WatchedCommands commands;
  const std::lock_guard lock(watcher_mutex);
  for (const Watched& command : watcher().order.pending()) {
    if (*command.*field == handle) commands.push_back(command);
  }
  return commands;
}

// The command that this thread is running, and what its kernel has said of its accesses.
struct Run {
  const WatchedCommand* command = nullptr;
  bool wants_accesses = false;
  Accesses used;
  ByteSet reached;
};
thread_local Run* current_run = nullptr;

// Host and kernels may share fine-grained memory without a map, and order their accesses with its atomics.
void summarise(WatchedCommand& command) {
  Footprint& footprint = command.footprint;
  const bool maps = footprint.role == Role::Map || footprint.role == Role::Unmap;
  const auto svmFlags = [](const Footprint::Access& access) -> cl_svm_mem_flags {
    const std::optional<SvmAllocation> svm = access.object.empty() ? std::nullopt : findSvm(access.object.data());
    return svm ? svm->flags : access.memory ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER;
  };
  std::erase_if(footprint.accesses, [&](const Footprint::Access& access) {
    return maps && access.memory == nullptr && (svmFlags(access) & CL_MEM_SVM_FINE_GRAIN_BUFFER);
  });
  for (const Footprint::Access& access : footprint.accesses) {
    if (svmFlags(access) & CL_MEM_SVM_ATOMICS) continue;
    (access.writes ? command.used.writes : command.used.reads).add(access.bytes);
  }
  command.is_exact = footprint.role != Role::Launch;
}

// Once the host has had a pointer to a memory object's own storage, it can misuse that too.
void watchMappedStorage(const WatchedCommand& map) {
  const Ref<Memory> root = map.footprint.accesses.empty() ? nullptr : tryLookup<Memory>(map.footprint.accesses[0].root);
  if (!root || root->hostPointer() != nullptr) return;
  const ByteSet bytes = bytesOf(*root);
  const std::lock_guard lock(watcher_mutex);
  watcher().host_bytes.watchMemory(root->handle(), bytes, /*is_hosts=*/false, map.site);
}

// A kernel's accesses to freed memory are the executor's to report, with their lines.
bool usesFreedMemory(const WatchedCommand& command) {
  if (command.footprint.role != Role::Transfer) return false;
  for (const Footprint::Access& access : command.footprint.accesses) {
    const auto freed = access.memory ? std::nullopt : findFreed(reinterpret_cast<const void*>(access.bytes.first()));
    if (!freed) continue;
    report({{.kind = FindingKind::UseAfterFree,
             .message = command.name() + (access.writes ? " writes " : " reads ") + freed->description() +
                        " that has been freed"},
            command.site,
            freed->hostNotes()});
    return true;
  }
  return false;
}

void reportFault(const WatchedCommand& command, const HostFault& fault) {
  const bool writing = isReadable(fault.from);
  const auto address = reinterpret_cast<uintptr_t>(writing ? fault.to : fault.from);
  Finding finding{.kind = FindingKind::HostPointer,
                  .message = command.name() + (writing ? " cannot write" : " cannot read") + " its host memory"};
  for (const Footprint::Access& access : command.footprint.accesses) {
    if (access.writes != writing || !access.bytes.contains(address)) continue;
    finding.offset = address - access.bytes.first();
    finding.object_size = access.bytes.size();
    finding.message += ", at offset " + std::to_string(*finding.offset) + " of " + bytesText(access.bytes.size());
  }
  finding.message += isReadable(reinterpret_cast<const void*>(address)) ? ": it is read-only" : ": it is not mapped";
  report({finding, command.site});
}

// Ends a run however the command does.
class Running {
 public:
  explicit Running(const Watched& command)
      : command_(command), run_{command.get()}, outer_(std::exchange(current_run, &run_)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    current_run = outer_;
    try {
      withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
        if (command_->footprint.role != Role::Map) watcher.host_bytes.endWriting(*command_);
        if (!command_->is_exact) settleLaunch(command_, std::move(run_.used), findings);
        command_->reached = std::move(run_.reached);
        command_->has_run = true;
      });
    } catch (const std::bad_alloc&) {
      reportUnchecked("out of memory, so some commands were not checked");
    }
  }

 private:
  const Watched& command_;
  Run run_;
  Run* outer_;
};

}  // namespace

std::shared_ptr<WatchedCommand> watchCommand(const Enqueued& enqueued) {
  Footprint footprint;
  enqueued.command.describe(footprint);
  if (footprint.role == Role::Launch) {
    noteMilestone(Milestone::Launch);
    if (!checksFor(footprint.kernel).empty()) noteMilestone(Milestone::ChosenLaunch);
    checkSvmZones();
  } else if (footprint.role == Role::Unmap && !footprint.accesses.empty()) {
    checkZonesAt(reinterpret_cast<const void*>(footprint.accesses[0].bytes.first()));
  }
  if (!enabledChecks().hasAny({FindingKind::Race, FindingKind::HostPointer, FindingKind::UseAfterFree})) return nullptr;

  const auto command = std::make_shared<WatchedCommand>();
  command->type = enqueued.command.type();
  command->context = enqueued.context;
  command->queue = enqueued.queue;
  command->site = currentCallSite();
  command->is_blocking = enqueued.is_blocking;
  command->footprint = std::move(footprint);
  summarise(*command);
  for (const Footprint::Access& access : command->footprint.accesses) {
    if (access.memory != nullptr) checkIsHeld(access.memory, command->name(), command->site);
  }
  if (command->footprint.role == Role::Map && isOn(FindingKind::HostPointer)) watchMappedStorage(*command);

  withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
    watcher.order.add(command, enqueued.task, enqueued.waits, enqueued.ordering);
    if (isOn(FindingKind::HostPointer)) watcher.host_bytes.watchTransfer(*command);
    if (command->isPlaced()) watcher.place(command, findings);
    watcher.dropExcess(findings);
  });
  return command;
}

void runWatched(const Watched& watched, Command& command) {
  const Running running(watched);
  const Role role = watched->footprint.role;
  // Learning a launch's bytes takes time, and on a lone queue that keeps order no later command can conflict with it.
  current_run->wants_accesses = role == Role::Launch && (!watched->isInOrder() || hasSeveralQueues());
  const bool is_safe = role == Role::Unmap || withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
                         current_run->wants_accesses |= !watched->suspects.empty();
                         const bool safe = watcher.host_bytes.check(*watched, /*is_about_to_run=*/true, findings);
                         if (safe && role != Role::Map) watcher.host_bytes.beginWriting(*watched);
                         return safe;
                       });
  try {
    if (is_safe && !usesFreedMemory(*watched)) command.run();
  } catch (const HostFault& fault) {
    reportFault(*watched, fault);
  }
}

bool wantsLaunchAccesses() { return current_run != nullptr && current_run->wants_accesses; }

void noteLaunchAccesses(const Accesses& used) {
  if (current_run == nullptr) return;
  current_run->used.reads.add(used.reads);
  current_run->used.writes.add(used.writes);
  current_run->used.updates.add(used.updates);
}

void noteLaunchReached(const ByteSet& allocations) {
  if (current_run != nullptr) current_run->reached.add(allocations);
}

bool checkUntouched(const ByteSet& bytes) {
  return current_run == nullptr || withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
           return watcher.host_bytes.checkUntouched(*current_run->command, bytes, findings);
         });
}

void noteSeenEnded(const WatchedCommands& commands) {
  withWatcher(
      [&](Watcher& watcher, DeferredFindings& findings) { watcher.retire(watcher.order.retire(commands), findings); });
  checkSvmZones();
}

void noteSeenEnded(const scheduler::Task& task) {
  const Watched command = withWatcher([&](Watcher& watcher, DeferredFindings&) { return watcher.order.find(task); });
  noteSeenEnded(command ? WatchedCommands{command} : WatchedCommands());
}

void noteSeenRunning(const scheduler::Task& task) {
  withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
    if (const Watched command = watcher.order.find(task))
      watcher.retire(watcher.order.retireBefore(*command), findings);
  });
}

WatchedCommands pendingOn(cl_command_queue queue) { return pendingWith(&WatchedCommand::queue, queue); }

WatchedCommands pendingIn(cl_context context) { return pendingWith(&WatchedCommand::context, context); }

void noteUserEvent(const scheduler::Task& event) {
  const std::lock_guard lock(watcher_mutex);
  watcher().order.addUserEvent(event);
}

void noteUserEventSet(const scheduler::Task& event) noexcept {
  try {
    withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
      watcher.order.setUserEvent(event, [&](const Watched& command) { watcher.place(command, findings); });
    });
  } catch (const std::bad_alloc&) {
    reportUnchecked("out of memory, so some commands were not checked");
  }
}

void noteNewMemory(const Memory& memory, CallSite site) {
  // Kernels may change SVM through pointers that no command mentions.
  if (!isOn(FindingKind::HostPointer) || memory.parent() || !memory.hostPointer() || findSvm(memory.data())) return;
  const ByteSet bytes = bytesOf(memory);
  const std::lock_guard lock(watcher_mutex);
  watcher().host_bytes.watchMemory(memory.handle(), bytes, /*is_hosts=*/true, site);
}

void noteDyingMemory(const Memory& memory, bool has_callbacks) noexcept {
  try {
    const ByteSet bytes(memory.data(), memory.size());
    withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
      watcher.host_bytes.forgetMemory(memory.handle());
      if (has_callbacks) watcher.retire(watcher.order.retire(watcher.usersOf(bytes)), findings);
      watcher.forget(memory.parent() ? ByteSet() : bytes, memory.handle());
    });
  } catch (const std::bad_alloc&) {
    reportUnchecked("out of memory, so some commands were not checked");
  }
}

void checkSvmFree(const void* pointer) {
  noteSvmFree(pointer);
  const std::optional<SvmAllocation> allocation = findSvm(pointer);
  if (!allocation || allocation->bytes.data() != pointer) return;
  const ByteSet bytes(allocation->bytes);
  // A free that was enqueued has been checked as a command.
  const CallSite site = current_run == nullptr ? currentCallSite() : 0;
  withWatcher([&](Watcher& watcher, DeferredFindings& findings) {
    WatchedCommands users = site != 0 ? watcher.usersOf(bytes) : WatchedCommands();
    // Freeing straight after an unmap is everyday practice.
    std::erase_if(users, [](const Watched& user) { return user->footprint.role == Role::Unmap; });
    if (!users.empty()) {
      const WatchedCommand& user = *users.back();
      findings.add({{.kind = FindingKind::UseAfterFree,
                     .kernel = user.footprint.kernel,
                     .message = "an SVM allocation of " + bytesText(bytes.size()) +
                                " is freed before the program has waited for " + user.name() + ", which uses it",
                     .object_size = bytes.size()},
                    site,
                    {{user.name() + " was enqueued here", user.site}}});
    }
    watcher.forget(bytes, nullptr);
  });
}

void requireReadable(const void* host_pointer, size_t size) {
  if (!isOn(FindingKind::HostPointer)) return;
  std::vector<std::byte> piece(std::min<size_t>(size, size_t{64} << 10));
  for (size_t offset = 0; offset < size; offset += piece.size()) {
    const size_t wanted = std::min(piece.size(), size - offset);
    const size_t readable = copyCarefully(piece.data(), static_cast<const std::byte*>(host_pointer) + offset, wanted);
    if (readable == wanted) continue;
    const std::string reason =
        "host_ptr is not mapped at offset " + std::to_string(offset + readable) + " of " + bytesText(size);
    report({{.kind = FindingKind::HostPointer,
             .message = "a new buffer's " + reason,
             .offset = offset + readable,
             .object_size = size},
            currentCallSite()});
    fail(CL_INVALID_HOST_PTR, reason);
  }
}

}  // namespace plumbcl::runtime
