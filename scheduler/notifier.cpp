#include "scheduler/notifier.h"

#include <atomic>
#include <mutex>

#include "scheduler/mutex.h"
#include "scheduler/task.h"
#include "scheduler/thread.h"

namespace plumbcl::scheduler {
namespace {

constexpr std::chrono::nanoseconds kPatience = std::chrono::milliseconds(50);

// The counts wrap.
std::atomic<uint32_t> posted{0};
std::atomic<uint32_t> delivered{0};
// The value of `delivered` at which a wait last gave up, so that a stuck callback delays only one.
std::atomic<int64_t> stuck_at{-1};

std::atomic<bool> started{false};
thread_local bool on_notifier_thread = false;

// Guarded by graph_mutex. Never destroyed, as the thread outlives exit().
Notifications& due() {
  static auto* const list = new Notifications;
  return *list;
}

[[noreturn]] void deliverForEver() {
  on_notifier_thread = true;
  for (;;) {
    for (const uint32_t count = delivered; posted == count;) sleepWhile(posted, count);
    Notifications next;
    {
      const std::lock_guard lock(graph_mutex);
      next.splice(next.end(), due(), due().begin());
    }
    next.front()();
    next.clear();
    ++delivered;
    wakeAll(delivered);
  }
}

}  // namespace

bool startNotifier() {
  if (started.exchange(true)) return true;
  return started = startThread("plumbcl-notify", {}, deliverForEver);
}

void post(Notifications& notifications) {
  if (notifications.empty()) return;
  posted += notifications.size();
  due().splice(due().end(), notifications);
  if (startNotifier()) wakeAll(posted);
}

void letNotificationsFinish() {
  const uint32_t goal = posted;
  if (delivered == goal || on_notifier_thread || !startNotifier()) return;
  const uint64_t deadline = nanoseconds() + kPatience.count();
  for (uint32_t count = delivered; static_cast<int32_t>(goal - count) > 0 && stuck_at != count; count = delivered) {
    const uint64_t now = nanoseconds();
    if (now >= deadline) {
      stuck_at = count;
      return;
    }
    sleepWhile(delivered, count, std::chrono::nanoseconds(deadline - now));
  }
}

void forgetNotifierThread() {
  if (on_notifier_thread) return;
  started = false;
  delivered = posted - due().size();
}

}  // namespace plumbcl::scheduler
