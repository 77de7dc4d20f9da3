#include "scheduler/thread.h"

#include <fpu_control.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <memory>
#include <new>

#include "scheduler/cpus.h"

namespace plumbcl::scheduler {
namespace {

constexpr uint32_t kDefaultSse = _MM_MASK_MASK;
constexpr uint32_t kSseFlags = _MM_EXCEPT_MASK;

struct ThreadStart {
  const char* name;
  Cpus cpus;
  std::function<void()> main;
};

void* threadMain(void* argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  if (!start->cpus.empty()) bindThisThread(start->cpus);
  const DefaultFloatMode float_mode;
  start->main();
  return nullptr;
}

// Faults stay deliverable: blocked, they would kill the process without running the host's handlers.
sigset_t asynchronousSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT}) sigdelset(&signals, fault);
  return signals;
}

std::span<std::byte> stackOfThisThread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(low), size};
}

void futex(const std::atomic<uint32_t>& word, int operation, uint32_t value, const timespec* limit) {
  const int host_errno = errno;
  syscall(SYS_futex, &word, operation, value, limit);
  errno = host_errno;
}

}  // namespace

bool startThread(const char* name, std::span<const unsigned> cpus, std::function<void()> main) noexcept try {
  auto start = std::make_unique<ThreadStart>(name, Cpus(cpus.begin(), cpus.end()), std::move(main));
  const sigset_t blocked = asynchronousSignals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  pthread_t thread;
  const bool started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                       pthread_create(&thread, &attributes, threadMain, start.get()) == 0;
  pthread_attr_destroy(&attributes);
  return started && start.release();
} catch (const std::bad_alloc&) {
  return false;
}

size_t freeStackBytes() {
  thread_local const std::span<std::byte> stack = stackOfThisThread();
  const size_t above_low =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(stack.data());
  return above_low < stack.size() ? above_low : 0;
}

uint64_t nanoseconds() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void sleepWhile(const std::atomic<uint32_t>& word, uint32_t value) { futex(word, FUTEX_WAIT_PRIVATE, value, nullptr); }

void sleepWhile(const std::atomic<uint32_t>& word, uint32_t value, std::chrono::nanoseconds limit) {
  const timespec span{.tv_sec = limit.count() / std::nano::den, .tv_nsec = limit.count() % std::nano::den};
  futex(word, FUTEX_WAIT_PRIVATE, value, &span);
}

void wakeAll(const std::atomic<uint32_t>& word) { futex(word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr); }

bool Spin::again() {
  _mm_pause();
  const uint64_t now = nanoseconds();
  if (deadline_ == 0) deadline_ = now + limit_;
  return now < deadline_;
}

// Kernels use SSE and AVX alone, but printf rounds as the x87 unit does.
DefaultFloatMode::DefaultFloatMode() : sse_(_mm_getcsr()) {
  _FPU_GETCW(x87_);
  if ((sse_ & ~kSseFlags) != kDefaultSse) _mm_setcsr(kDefaultSse);
  const fpu_control_t default_x87 = _FPU_DEFAULT;
  if (x87_ != default_x87) _FPU_SETCW(default_x87);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (_mm_getcsr() != sse_) _mm_setcsr(sse_);
  fpu_control_t x87 = 0;
  _FPU_GETCW(x87);
  if (x87 != x87_) _FPU_SETCW(x87_);
}

}  // namespace plumbcl::scheduler
