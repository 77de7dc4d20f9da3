#include "runtime/code/compile_queue.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "runtime/platform.h"
#include "scheduler/mutex.h"
#include "scheduler/thread.h"

namespace plumbcl::runtime {
namespace {

// Enough that one slow kernel holds up no other. The limit on top is for the compilers' memory.
constexpr size_t kMinThreads = 3;
constexpr size_t kMaxThreads = 16;

struct Job {
  const void* subject;
  std::function<void()> run;
};

using Jobs = std::list<Job>;

struct Backlog {
  Jobs waiting;
  Jobs running;
  size_t threads = 0;

  bool has(const void* subject) const {
    const auto matches = [&](const Job& job) { return job.subject == subject; };
    return std::ranges::any_of(waiting, matches) || std::ranges::any_of(running, matches);
  }
};

// Never destroyed, as the threads outlive exit().
Backlog* const backlog = new Backlog;

void forgetThreads() {
  backlog->waiting.splice(backlog->waiting.begin(), backlog->running);
  backlog->threads = 0;
}

void addThread();

scheduler::GlobalMutex backlog_mutex(forgetThreads, addThread);

void drainBacklog() {
  for (;;) {
    // Declared first, so that the job is destroyed outside the lock.
    Jobs finished;
    std::unique_lock lock(backlog_mutex);
    if (backlog->waiting.empty()) {
      --backlog->threads;
      return;
    }
    const Jobs::iterator job = backlog->waiting.begin();
    backlog->running.splice(backlog->running.end(), backlog->waiting, job);
    lock.unlock();
    job->run();
    lock.lock();
    finished.splice(finished.end(), backlog->running, job);
  }
}

void addThread() {
  // The caller may be a worker that is bound to one of them.
  const std::span<const unsigned> cpus = Platform::instance().devices().front()->share().cpus;
  {
    const std::lock_guard lock(backlog_mutex);
    if (backlog->waiting.empty() || backlog->threads >= std::clamp(cpus.size(), kMinThreads, kMaxThreads)) return;
    ++backlog->threads;
  }
  if (!scheduler::startThread("plumbcl-compile", cpus, drainBacklog)) drainBacklog();
}

}  // namespace

void compileInBackground(const void* subject, std::function<void()> job) {
  Jobs added{{subject, std::move(job)}};
  {
    const std::lock_guard lock(backlog_mutex);
    if (backlog->has(subject)) return;
    backlog->waiting.splice(backlog->waiting.end(), added);
  }
  addThread();
}

}  // namespace plumbcl::runtime
