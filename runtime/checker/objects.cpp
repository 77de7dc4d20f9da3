#include "runtime/checker/objects.h"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "runtime/checker/allocations.h"
#include "runtime/checker/checks.h"
#include "runtime/checker/commands.h"
#include "runtime/checker/sink.h"
#include "runtime/event.h"
#include "runtime/memory.h"
#include "runtime/settings.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

struct Held {
  Leak leak;
  // The child of a fork does not answer for its parent's.
  pid_t process = 0;
};

struct Objects {
  std::unordered_map<const Slot*, Held> held;
  // Memory objects that others are made from. A query can return their handles after they have been released.
  std::unordered_set<cl_mem> parents;
  std::unordered_set<const Slot*> queues;
};

scheduler::GlobalMutex objects_mutex;
thread_local const Slot* stale_slot = nullptr;

// Needs the lock.
Objects& objects() {
  static auto* const instance = new Objects;
  return *instance;
}

CallSite siteIfWanted() {
  const bool wanted = enabledChecks().hasAny(
      {FindingKind::Api, FindingKind::Leak, FindingKind::UseAfterFree, FindingKind::HostPointer});
  return wanted ? currentCallSite() : kUnknownCallSite;
}

std::vector<HostNote> historyOf(const Slot& slot) {
  return {{"it was released here", slot.released_at}, {"it was created here", slot.created_at}};
}

void noteNew(Kind kind, const Slot& slot) {
  if (kind == Kind::Event) {
    if (const auto& event = static_cast<const Event&>(*slot.object); !event.queue()) noteUserEvent(*event.task());
  } else if (kind == Kind::Queue) {
    const std::lock_guard lock(objects_mutex);
    objects().queues.insert(&slot);
  } else if (kind == Kind::Memory) {
    const auto& memory = static_cast<const Memory&>(*slot.object);
    noteNewMemory(memory, slot.created_at);
    const std::lock_guard lock(objects_mutex);
    if (memory.parent()) objects().parents.insert(memory.parent()->handle());
  }
}

Leak leakOf(Kind kind, const Slot& slot) {
  constexpr std::array<const char*, kKinds> kNames{"", "",        "context", "command queue", "event",
                                                   "", "sampler", "program", "kernel"};
  if (kind != Kind::Memory) return {.what = kNames[static_cast<size_t>(kind)], .site = slot.created_at};
  const auto& memory = static_cast<const Memory&>(*slot.object);
  const cl_mem_object_type type = memory.type();
  return {.what = type == CL_MEM_OBJECT_BUFFER ? "buffer"
                  : type == CL_MEM_OBJECT_PIPE ? "pipe"
                                               : "image",
          .bytes = memory.size(),
          .site = slot.created_at};
}

// Failures that say what the device lacks, or what the program cannot know beforehand.
bool isProbe(std::string_view call, cl_int code) {
  if (call.starts_with("clGet") || call == "clCreateSubDevices" || call.starts_with("clCreateProgramWith")) return true;
  switch (code) {
    case CL_OUT_OF_RESOURCES: return call != "clEnqueueNDRangeKernel";
    case CL_DEVICE_NOT_FOUND:
    case CL_INVALID_PLATFORM:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_INVALID_IMAGE_SIZE:
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case CL_INVALID_PROPERTY:
    case CL_INVALID_QUEUE_PROPERTIES:
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILE_PROGRAM_FAILURE:
    case CL_LINK_PROGRAM_FAILURE:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_COMPILER_OPTIONS:
    case CL_INVALID_LINKER_OPTIONS:
    case CL_INVALID_BINARY:
    case CL_INVALID_KERNEL_NAME:
    case CL_INVALID_SPEC_ID:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return true;
    default: return false;
  }
}

// What a language's binding or a library's cache still holds at exit is not the program's to release, as long as the
// context is in use too.
void checkHeldObjects() {
  std::unique_lock lock(objects_mutex);
  const std::unordered_map<const Slot*, Held> held = objects().held;
  lock.unlock();
  std::vector<Leak> leaks;
  const pid_t process = getpid();
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): reportLeaks sorts them.
  for (const auto& [slot, object] : held) {
    const bool context_is_held = held.contains(reinterpret_cast<const Slot*>(slot->context.load()));
    if (object.process == process && !(context_is_held && isInLibrary(object.leak.site))) leaks.push_back(object.leak);
  }
  reportLeaks(leaks);
}

void checkAtExit(void*) noexcept {
  try {
    checkAllAllocations();
    checkHeldObjects();
  } catch (const std::exception&) {
    reportUnchecked("out of memory, so leaks were not looked for");
  }
  reportRecurrences();
}

// Other libraries release objects in their own destructors. A handler that is registered this late runs after them all.
[[gnu::destructor]] void scheduleCheckAtExit() {
  if (hasPassed(Milestone::Context)) abi::__cxa_atexit(checkAtExit, nullptr, nullptr);
}

}  // namespace

void noteHeld(Kind kind, Slot& slot) noexcept {
  if (!hasPassed(Milestone::Context)) return;
  const Ref<Context> context = tryLookup<Context>(slot.context.load(std::memory_order_relaxed));
  if (!context || !context->isDebug()) return;
  try {
    if (slot.created_at == 0) {
      slot.created_at = siteIfWanted();
      noteNew(kind, slot);
    }
    if (!enabledChecks().has(FindingKind::Leak)) return;
    Held held{leakOf(kind, slot), getpid()};
    const std::lock_guard lock(objects_mutex);
    objects().held.insert_or_assign(&slot, std::move(held));
  } catch (const std::bad_alloc&) {
    reportUnchecked("out of memory, so some objects are not watched");
  }
}

void noteReleased(Slot& slot) noexcept {
  slot.released_at = siteIfWanted();
  const std::lock_guard lock(objects_mutex);
  objects().queues.erase(&slot);
  // Another thread may have retained it again.
  if (slot.application_references == 0) objects().held.erase(&slot);
}

void noteStale(const Slot& slot) noexcept {
  if (slot.released_at != 0) stale_slot = &slot;
}

const Slot* takeStale() noexcept {
  return hasPassed(Milestone::Context) ? std::exchange(stale_slot, nullptr) : nullptr;
}

void checkFailedCall(std::string_view call, Failure failure, const Context* context, const Slot* stale) noexcept {
  const bool is_watched = context ? context->isDebug() : std::ranges::count(settings().devices, DeviceName::Cpu) == 0;
  if (stale == nullptr && (!is_watched || isProbe(call, failure.code))) return;
  try {
    // The launch would have used its argument's memory.
    const bool uses_memory = stale != nullptr && failure.code == CL_INVALID_MEM_OBJECT &&
                             (call == "clEnqueueNDRangeKernel" || call == "clEnqueueTask");
    report({{.kind = uses_memory ? FindingKind::UseAfterFree : FindingKind::Api,
             .message = std::string(call) + " fails with " + errorName(failure.code) + ": " + failure.reason},
            currentCallSite(),
            stale != nullptr ? historyOf(*stale) : std::vector<HostNote>()});
  } catch (const std::bad_alloc&) {
    reportUnchecked("out of memory, so a failed call was not reported");
  }
}

void checkIsHeld(cl_mem memory, const std::string& command, CallSite site) {
  const Slot& slot = *findSlot(Kind::Memory, memory);
  if (slot.application_references != 0 || slot.released_at == 0) return;
  DeferredFindings findings;
  const std::lock_guard lock(objects_mutex);
  if (objects().parents.contains(memory)) return;
  findings.add(
      {{.kind = FindingKind::UseAfterFree,
        .message =
            command + " uses a memory object that has been released, and lasts only until its earlier commands end"},
       site,
       historyOf(slot)});
}

bool hasSeveralQueues() {
  const std::lock_guard lock(objects_mutex);
  return objects().queues.size() > 1;
}

void reportLeaks(const std::vector<Leak>& leaks) {
  struct Total {
    const char* verb = nullptr;
    uint64_t count = 0;
    uint64_t bytes = 0;
  };
  std::map<std::pair<CallSite, std::string>, Total> totals;
  for (const Leak& leak : leaks) {
    Total& total = totals[{leak.site, leak.what}];
    total = {leak.verb, total.count + 1, total.bytes + leak.bytes};
  }
  for (const auto& [key, total] : totals) {
    const auto& [site, what] = key;
    std::string message = total.count == 1 ? "the " + what : "the " + std::to_string(total.count) + ' ' + what + 's';
    if (total.bytes != 0) message += " of " + bytesText(total.bytes) + (total.count == 1 ? "" : " in all");
    message += std::string(" created here ") + (total.count == 1 ? "was" : "were") + " never " + total.verb;
    Finding finding{.kind = FindingKind::Leak, .message = message, .count = total.count};
    if (total.bytes != 0) finding.object_size = total.bytes;
    report({finding, site});
  }
}

}  // namespace plumbcl::runtime
