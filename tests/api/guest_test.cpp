// The driver as a guest in its host's process. Each test has a process of its own.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/api/process.h"
#include "tests/support/kernel.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

using namespace std::chrono_literals;

// Puts the workers, the waiting thread and the callback thread to use.
void exercise(const Session& s) {
  constexpr size_t kSize = 2 << 20;
  const OwnedMemory buffer = newBuffer(s.context, kSize);
  const OwnedEvent gate = newUserEvent(s.context);
  std::atomic<bool> called{false};
  const auto note = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  check(clSetEventCallback(enqueueMarker(s.queue, {gate}), CL_COMPLETE, note, &called), "callback");
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  check(clEnqueueFillBuffer(s.queue, buffer, "x", 1, 0, kSize, 0, nullptr, nullptr), "fill");
  char last = 0;
  check(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, kSize - 1, 1, &last, 0, nullptr, nullptr), "read");
  EXPECT_EQ(last, 'x');
  while (!called) std::this_thread::yield();
}

TEST(Guest, ListingDevicesStartsNoThreadAndKeepsNoDescriptor) {
  inFreshProcess([] {
    const size_t threads = entriesIn("/proc/self/task");
    const size_t descriptors = entriesIn("/proc/self/fd");
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), "platforms");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "devices");
    EXPECT_NE(infoText(clGetDeviceInfo, device, CL_DEVICE_NAME), "");
    EXPECT_EQ(entriesIn("/proc/self/task"), threads);
    EXPECT_EQ(entriesIn("/proc/self/fd"), descriptors);
  });
}

void readTopology() { info<cl_bitfield>(clGetDeviceInfo, session().device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN); }

// hwloc's plugins would bring libxml2, X11 and the system's C++ library.
TEST(Guest, LoadsNoLibraryToReadTheTopology) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", "2", 1);
    session();
    const std::vector<std::string> libraries = loadedLibraries();
    readTopology();
    EXPECT_EQ(loadedLibraries(), libraries);
  });
}

// They do load where hwloc's symbols are global, as in a program that is linked with MPI. One of them calls OpenCL.
TEST(Guest, SharesHwlocWithAHostThatHasIt) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", "2", 1);
    ASSERT_NE(dlopen("libhwloc.so", RTLD_NOW | RTLD_GLOBAL), nullptr);
    const auto before = hostState();
    readTopology();
    exercise(session());
    EXPECT_EQ(hostState(), before);
  });
}

TEST(Guest, LeavesTheHostsStateAlone) {
  inFreshProcess([] {
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    const auto before = hostState();
    exercise(session());
    int rounding = -1;
    const std::function<void()> look = [&] { rounding = std::fegetround(); };
    check(waitFor(enqueueCall(session().queue, look)), "wait");
    EXPECT_EQ(hostState(), before);
    EXPECT_EQ(rounding, FE_TONEAREST);
  });
}

TEST(Guest, WorkersBlockAsynchronousSignalsOnly) {
  if (kSanitized) GTEST_SKIP() << "sanitizers give a new thread its creator's mask";
  sigset_t mask;
  const std::function<void()> look = [&] { pthread_sigmask(SIG_BLOCK, nullptr, &mask); };
  check(waitFor(enqueueCall(session().queue, look)), "wait");
  for (int signal : {SIGINT, SIGTERM, SIGCHLD, SIGALRM, SIGPIPE}) EXPECT_TRUE(sigismember(&mask, signal));
  EXPECT_FALSE(sigismember(&mask, SIGSEGV));
}

TEST(Guest, WaitsThroughSignals) {
  inFreshProcess([] {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGUSR1, &action, nullptr);
    const std::function<void()> pester = [host = pthread_self()] {
      for (int i = 0; i < 20; ++i, std::this_thread::sleep_for(1ms)) pthread_kill(host, SIGUSR1);
    };
    const OwnedEvent event = enqueueCall(session().queue, pester);
    EXPECT_EQ(clFinish(session().queue), CL_SUCCESS);
    EXPECT_EQ(statusOf(event), CL_COMPLETE);
  });
}

TEST(Guest, SurvivesRacingFirstCalls) {
  inFreshProcess([] {
    std::latch start(8);
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        start.arrive_and_wait();
        exercise(Session());
      });
    }
  });
}

TEST(Guest, ForkedChildrenGetWorkers) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  inFreshProcess([] {
    const Session idle;
    exercise(idle);
    const std::jthread busy([](const std::stop_token& stop) {
      for (const Session own; !stop.stop_requested();) exercise(own);
    });
    for (int round = 0; round < 30; ++round) {
      ASSERT_EQ(inForkedChild([&] { return exercise(idle), exercise(Session()), true; }), 0);
    }
  });
}

TEST(Guest, ACommandRunningAtAForkFailsInTheChild) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  inFreshProcess([] {
    const Session& s = session();
    std::latch running(1);
    std::latch forked(1);
    const std::function<void()> linger = [&] { running.count_down(), forked.wait(); };
    const OwnedEvent event = enqueueCall(s.queue, linger);
    const OwnedEvent behind = enqueueMarker(s.queue);
    running.wait();
    EXPECT_EQ(
        inForkedChild([&] { return clFinish(s.queue) == CL_SUCCESS && statusOf(event) < 0 && statusOf(behind) < 0; }),
        0);
    forked.count_down();
    EXPECT_EQ(waitFor(behind), CL_SUCCESS);
  });
}

TEST(Guest, ALaunchThatAwaitsTheCompilerAtAForkRunsInBothProcesses) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  inFreshProcess([] {
    setenv("PLUMBCL_CACHE_DIR", "/dev/null", 1);
    const Buffer<int> out(1);
    const Kernel kernel = Program("kernel void k(global int* out) { *out += 1; }").kernel();
    kernel.set(0, out);
    // The gate keeps the launch from running at a fork, however quick the compiler is.
    const OwnedEvent gate = newUserEvent(session().context);
    enqueueMarker(session().queue, {gate});
    OwnedEvent event;
    check(kernel.enqueue({.global = 1}, event.receive()), "enqueue");

    const auto open = [&] { check(clSetUserEventStatus(gate, CL_COMPLETE), "set"); };
    const auto finishes = [&] { return open(), clFinish(session().queue) == CL_SUCCESS && out.read()[0] == 1; };
    const auto polls = [&] {
      for (open(); statusOf(event) > CL_COMPLETE;) std::this_thread::sleep_for(1ms);
      return out.read()[0] == 1;
    };
    const auto launchesAgain = [&] {
      check(kernel.enqueue({.global = 1}), "enqueue");
      return open(), out.read()[0] == 2;
    };
    // The first child forks the others, so that all of them find the compile unfinished.
    EXPECT_EQ(
        inForkedChild([&] { return inForkedChild(polls) == 0 && inForkedChild(launchesAgain) == 0 && finishes(); }), 0);
    EXPECT_TRUE(finishes());
  });
}

TEST(Guest, AForkedChildMayUseAProgramThatAnotherThreadWasUsing) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  inFreshProcess([] {
    const Program program("kernel void k() {}");
    const auto isBuilt = [&] {
      return info<cl_build_status>(clGetProgramBuildInfo, program.get(), session().device, CL_PROGRAM_BUILD_STATUS) ==
             CL_BUILD_SUCCESS;
    };
    const std::jthread busy([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) isBuilt();
    });
    for (int round = 0; round < 30; ++round) ASSERT_EQ(inForkedChild(isBuilt), 0);
  });
}

TEST(Guest, ExitDoesNotWaitForAnEndlessCommand) {
  inFreshProcess([] {
    static std::atomic<bool> running{false};
    const auto endless = [](void*) {
      for (running = true;;) std::this_thread::sleep_for(1ms);
    };
    check(clEnqueueNativeKernel(session().queue, endless, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr),
          "enqueue");
    while (!running) std::this_thread::yield();
  });
}

TEST(Guest, CallbacksMayEnqueueOneAnotherWithoutEnd) {
  inFreshProcess([] {
    static std::latch done(1);
    static int left = fewerIfSanitized(100'000);
    static void (*const next)(cl_event, cl_int, void*) = [](cl_event, cl_int, void*) {
      if (--left == 0) return done.count_down();
      const OwnedEvent step = enqueueMarker(session().queue);
      // So that every callback is due as soon as it is set.
      waitFor(step);
      clSetEventCallback(step, CL_COMPLETE, next, nullptr);
    };
    next(nullptr, CL_COMPLETE, nullptr);
    done.wait();
    EXPECT_EQ(left, 0);
  });
}

TEST(Guest, AContextOutlivesTheCommandsOfItsReleasedQueues) {
  std::latch released(1);
  std::atomic<bool> destroyed{false};
  std::atomic<bool> destroyed_early{true};
  std::latch ran(1);
  const std::function<void()> linger = [&] { released.wait(), destroyed_early = destroyed.load(), ran.count_down(); };
  {
    const Session own;
    const auto note = [](cl_context, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    check(clSetContextDestructorCallback(own.context, note, &destroyed), "callback");
    enqueueCall(own.queue, linger);
  }
  released.count_down();
  ran.wait();
  EXPECT_FALSE(destroyed_early);
  while (!destroyed) std::this_thread::yield();
}

TEST(Guest, ServesStaticDestructors) {
  inFreshProcess([] {
    static const Session* early = nullptr;
    // Registered before the driver is loaded, so it runs after any destructor of the driver's.
    std::atexit([] {
      exercise(*early);
      delete early;
      exercise(Session());
    });
    early = new Session;
    exercise(*early);
  });
}

TEST(Guest, FallsAsleepWhenIdle) {
  if (kSanitized) GTEST_SKIP() << "sanitizers have background threads";
  inFreshProcess([] {
    exercise(session());
    // The sleep itself is one switch. A thread that spun would be preempted or use the time.
    const auto isQuiet = [] {
      rusage before{};
      rusage after{};
      getrusage(RUSAGE_SELF, &before);
      const std::clock_t start = std::clock();
      std::this_thread::sleep_for(100ms);
      getrusage(RUSAGE_SELF, &after);
      return after.ru_nvcsw - before.ru_nvcsw <= 1 && std::clock() - start < CLOCKS_PER_SEC / 1000;
    };
    while (!isQuiet()) {
    }
  });
}

// The C library ends the process when it cannot allocate a thread's copy of a library's thread-local data.
TEST(Guest, AThreadsFirstCallNeedsNoMemory) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need a vast address space";
  inFreshProcess([] {
    const Session& s = session();
    std::atomic<bool> exhausted = false;
    std::thread late([&] {
      exhausted.wait(false);
      cl_uint devices = 0;
      clGetContextInfo(s.context.get(), CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, nullptr);
      _exit(devices == 1 ? 0 : 1);
    });
    const rlimit none{0, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &none);
    exhausted = true;
    exhausted.notify_one();
    late.join();
  });
}

TEST(Guest, ReportsAFailedAllocation) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need a vast address space";
  inFreshProcess([] {
    const Session& s = session();
    exercise(s);
    const rlimit none{0, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &none), 0);
    EXPECT_EQ(errorOf(clCreateBuffer, s.context.get(), 0, 64 << 20, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const rlimit plenty{RLIM_INFINITY, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &plenty), 0);
    exercise(s);
  });
}

}  // namespace
}  // namespace plumbcl::test
