// A process-wide lock that is never found held in the child of a fork.
#pragma once

#include <pthread.h>

namespace plumbcl::scheduler {

// Define these at namespace scope. fork() takes all of them, in no particular order, so a thread that holds one may not
// take another. They spin briefly before sleeping, and have no destructor to run at exit.
class GlobalMutex {
 public:
  // `in_child` repairs the guarded state in the child of a fork, where only the forking thread is left. It
  // starts no thread, since most children only exec: `resume` does that, should the child turn out to use us.
  explicit GlobalMutex(void (*in_child)() = nullptr, void (*resume)() = nullptr);
  GlobalMutex(const GlobalMutex&) = delete;
  GlobalMutex& operator=(const GlobalMutex&) = delete;

  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

  // The first call in the child of a fork calls every `resume`. The caller holds none of these locks.
  static void resumeAfterFork();

 private:
  static void lockAll();
  static void unlockAll();
  static void repairAll();

  alignas(64) pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  void (*in_child_)();
  void (*resume_)();
  GlobalMutex* next_;
};

}  // namespace plumbcl::scheduler
