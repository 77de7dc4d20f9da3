// Threads, clocks and sleeping, as a library inside somebody else's process must use them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace plumbcl::scheduler {

inline constexpr size_t kThreadStackBytes = size_t{16} << 20;

// Starts a detached thread with a stack of kThreadStackBytes and asynchronous signals blocked. It may run on the given
// CPUs, or where the caller may if there are none. Returns false when the system refuses.
[[nodiscard]] bool startThread(const char* name, std::span<const unsigned> cpus, std::function<void()> main) noexcept;

// How much of the calling thread's stack is left; 0 on a stack that the thread library does not know.
size_t freeStackBytes();

// The monotonic clock.
uint64_t nanoseconds();

// Sleeps while `word` holds `value`. Both may return early, so call them in a loop.
void sleepWhile(const std::atomic<uint32_t>& word, uint32_t value);
void sleepWhile(const std::atomic<uint32_t>& word, uint32_t value, std::chrono::nanoseconds limit);
void wakeAll(const std::atomic<uint32_t>& word);

// A busy wait of limited length:  for (Spin spin(20us); !ready() && spin.again();) {}
class Spin {
 public:
  explicit Spin(std::chrono::nanoseconds limit) : limit_(limit.count()) {}

  // Pauses for a moment. False once the time is up, counted from the first call.
  bool again();
  void restart() { deadline_ = 0; }

 private:
  uint64_t limit_;
  uint64_t deadline_ = 0;
};

// While one lives, the thread rounds to nearest, keeps subnormals and masks floating-point traps. Afterwards its mode
// and its exception flags are as they were.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  uint32_t sse_;
  uint16_t x87_;
};

}  // namespace plumbcl::scheduler
