#include "scheduler/mutex.h"

#include <utility>

namespace plumbcl::scheduler {
namespace {

// Changed only while the library is being loaded.
GlobalMutex* newest = nullptr;

}  // namespace

GlobalMutex::GlobalMutex(void (*in_child)()) : in_child_(in_child), next_(std::exchange(newest, this)) {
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
}

}  // namespace plumbcl::scheduler
