// Coroutines with stacks of their own, on one thread.
//
// swapcontext() would do, but it makes a system call at every switch, and the reference executor switches twice for
// each work-item at each barrier.
#pragma once

#include <cstddef>
#include <span>

namespace plumbcl::runtime {

class Fiber {
 public:
  // `main` first runs at the next resume(), and may not throw. The fiber may not move until that has returned or
  // suspended for good.
  void start(std::span<std::byte> stack, void (*main)(void*), void* argument);

  // From outside: runs the fiber until it suspends or returns.
  void resume();
  // From inside.
  void suspend();
  // From inside: suspends this one and resumes `next` in its place.
  void passTo(Fiber& next);

 private:
  // Where each side's registers are saved while the other runs.
  void* inside_ = nullptr;
  void* outside_ = nullptr;
};

// Tells valgrind that some memory is a stack for a while, which it would otherwise take for a very large frame.
class StackRegistration {
 public:
  explicit StackRegistration(std::span<std::byte> stack);
  StackRegistration(const StackRegistration&) = delete;
  StackRegistration& operator=(const StackRegistration&) = delete;
  ~StackRegistration();

 private:
  std::span<std::byte> stack_;
  unsigned id_;
};

}  // namespace plumbcl::runtime
