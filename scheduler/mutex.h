// A process-wide lock that is never found held in the child of a fork.
#pragma once

#include <pthread.h>

namespace plumbcl::scheduler {

// Define these at namespace scope. fork() takes all of them, in no particular order, so a thread that holds one may not
// take another. They spin briefly before sleeping, and have no destructor to run at exit.
class GlobalMutex {
 public:
  // `in_child` repairs the guarded state in the child of a fork, where only the forking thread is left.
  explicit GlobalMutex(void (*in_child)() = nullptr);
  GlobalMutex(const GlobalMutex&) = delete;
  GlobalMutex& operator=(const GlobalMutex&) = delete;

  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  static void lockAll();
  static void unlockAll();
  static void repairAll();

  alignas(64) pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  void (*in_child_)();
  GlobalMutex* next_;
};

}  // namespace plumbcl::scheduler
