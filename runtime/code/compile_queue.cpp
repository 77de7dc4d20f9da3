#include "runtime/code/compile_queue.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "runtime/platform.h"
#include "scheduler/mutex.h"
#include "scheduler/thread.h"

namespace plumbcl::runtime {
namespace {

// Enough that one slow kernel holds up no other. The limit on top is for the compilers' memory.
constexpr size_t kMinThreads = 3;
constexpr size_t kMaxThreads = 16;

struct Backlog {
  std::deque<std::function<void()>> jobs;
  size_t threads = 0;
};

Backlog* backlog = nullptr;
// The child of a fork has none of the threads, and asks again for whatever it needs.
scheduler::GlobalMutex backlog_mutex([] { backlog = nullptr; });

std::function<void()> nextJobOrRetire() {
  const std::lock_guard lock(backlog_mutex);
  if (backlog->jobs.empty()) {
    --backlog->threads;
    return nullptr;
  }
  std::function<void()> job = std::move(backlog->jobs.front());
  backlog->jobs.pop_front();
  return job;
}

void drainBacklog() {
  while (const std::function<void()> job = nextJobOrRetire()) job();
}

}  // namespace

void compileInBackground(std::function<void()> job) {
  // The caller may be a worker that is bound to one of them.
  const std::span<const unsigned> cpus = Platform::instance().devices().front()->share().cpus;
  {
    const std::lock_guard lock(backlog_mutex);
    if (backlog == nullptr) backlog = new Backlog;
    backlog->jobs.push_back(std::move(job));
    if (backlog->threads >= std::clamp(cpus.size(), kMinThreads, kMaxThreads)) return;
    ++backlog->threads;
  }
  if (!scheduler::startThread("plumbcl-compile", cpus, drainBacklog)) drainBacklog();
}

}  // namespace plumbcl::runtime
