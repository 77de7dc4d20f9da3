#include "scheduler/mutex.h"

#include <atomic>
#include <utility>

namespace plumbcl::scheduler {
namespace {

// Changed only while the library is being loaded.
GlobalMutex* newest = nullptr;

std::atomic<bool> must_resume{false};

}  // namespace

GlobalMutex::GlobalMutex(void (*in_child)(), void (*resume)())
    : in_child_(in_child), resume_(resume), next_(std::exchange(newest, this)) {
  if (!next_) pthread_atfork(lockAll, unlockAll, repairAll);
}

void GlobalMutex::lockAll() {
  for (GlobalMutex* mutex = newest; mutex; mutex = mutex->next_) mutex->lock();
}

void GlobalMutex::unlockAll() {
  for (GlobalMutex* mutex = newest; mutex; mutex = mutex->next_) mutex->unlock();
}

void GlobalMutex::repairAll() {
  unlockAll();
  for (GlobalMutex* mutex = newest; mutex; mutex = mutex->next_) {
    if (mutex->in_child_) mutex->in_child_();
  }
  must_resume = true;
}

void GlobalMutex::resumeAfterFork() {
  if (!must_resume.load(std::memory_order_relaxed) || !must_resume.exchange(false)) return;
  for (GlobalMutex* mutex = newest; mutex; mutex = mutex->next_) {
    if (mutex->resume_) mutex->resume_();
  }
}

}  // namespace plumbcl::scheduler
