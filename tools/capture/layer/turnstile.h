// Decides whether a launch may be captured inside the call that enqueues it.
//
// That is simplest, and shuts out every other command that could change its memory. But it waits for all that was
// enqueued before, which never ends if some of that waits for the program: for a user event, or for a callback that
// wants a lock of the caller's. Each such possibility is a *hold*, and while there is one, launches are deferred.
#pragma once

#include <condition_variable>
#include <mutex>

namespace plumbcl::capture {

class Turnstile {
 public:
  // Waits for a direct launch to end, so that one never meets a hold.
  void hold() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !launching_; });
    ++holds_;
    changed_.notify_all();
  }
  void release() {
    change([&] { --holds_; });
  }

  // True if the caller is now alone until endDirectLaunch(). Otherwise it has a hold.
  bool beginDirectLaunchOrHold() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return holds_ > 0 || (!launching_ && passing_ == 0); });
    if (holds_ == 0) return launching_ = true;
    ++holds_;
    return false;
  }
  void endDirectLaunch() {
    change([&] { launching_ = false; });
  }

  // Around a call that enqueues some other change to memory.
  template <typename Call>
  auto pass(const Call& call) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !launching_; });
      ++passing_;
    }
    const auto result = call();
    change([&] { --passing_; });
    return result;
  }

  // In a child of fork, which has the holds but none of the other threads.
  void forgetThreads() {
    const size_t holds = holds_;
    std::construct_at(this)->holds_ = holds;
  }

 private:
  template <typename Change>
  void change(const Change& apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t holds_ = 0;
  size_t passing_ = 0;
  bool launching_ = false;
};

inline Turnstile& turnstile = *new Turnstile;

// A callback must not wait for the device.
inline thread_local bool in_event_callback = false;

}  // namespace plumbcl::capture
