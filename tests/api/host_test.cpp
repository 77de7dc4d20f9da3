// The whole way from source to result, compiler and cache included, in hosts that make it hard.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/api/process.h"
#include "tests/support/kernel.h"
#include "tests/support/sanitized.h"
#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kSource = R"(
  kernel void k(global int* out, int talk) {
    local float shared[16];
    shared[get_local_id(0)] = 1.0f / get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = VALUE + isinf(shared[0]);
    if (talk && get_global_id(0) == 0) printf("%.2f\n", shared[3]);
  })";

// Creates everything anew, builds, runs and releases. Returns whether the result is right.
bool cycle(int value, bool talk = false) {
  constexpr size_t kItems = 64;
  constexpr size_t kGroup = 16;
  const Session s;
  const char* source = kSource;
  const OwnedProgram program(create(clCreateProgramWithSource, s.context.get(), 1, &source, nullptr));
  check(clBuildProgram(program, 0, nullptr, ("-DVALUE=" + std::to_string(value)).c_str(), nullptr, nullptr), "build");
  const Kernel kernel(program, "k");
  std::array<int, kItems> out{};
  const OwnedMemory buffer = newBuffer(s.context, sizeof out);
  kernel.set(0, buffer.get());
  kernel.set(1, int{talk});
  OwnedEvent event;
  check(clEnqueueNDRangeKernel(s.queue, kernel.get(), 1, nullptr, &kItems, &kGroup, 0, nullptr, event.receive()),
        "run");
  check(waitFor(event), "wait");
  check(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof out, out.data(), 0, nullptr, nullptr), "read");
  return std::ranges::count(out, value + 1) == kItems && !lastLaunchReport(kernel.get()).fell_back;
}

// Once through the compiler and once from the cache, and then a build that fails.
void work(bool talk = false) {
  EXPECT_TRUE(cycle(1, talk));
  EXPECT_TRUE(cycle(1, talk));
  EXPECT_THAT(buildFailure("nonsense"), HasSubstr("nonsense"));
}

void withEmptyCache(const std::function<void()>& body) {
  inFreshProcess([&] {
    const TemporaryFolder cache;
    setenv("PLUMBCL_CACHE_DIR", cache.path().c_str(), 1);
    body();
  });
}

// What follows a call goes to the returned file instead of the test's output.
std::string redirectOutput(const TemporaryFolder& folder) {
  std::string path = folder.write("out", "");
  EXPECT_NE(std::freopen(path.c_str(), "w", stdout), nullptr);
  return path;
}

void setLimit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

void fillImageWithRoundedColour() {
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1};
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region{1, 1, 1};
  const std::array colour{0.3f, NAN, 1e30f, -1e-30f};
  for (const cl_image_format format : {cl_image_format{CL_sRGBA, CL_UNORM_INT8}, {CL_RGBA, CL_HALF_FLOAT}}) {
    const OwnedMemory image(create(clCreateImage, session().context.get(), 0, &format, &shape, nullptr));
    check(clEnqueueFillImage(session().queue, image, colour.data(), origin.data(), region.data(), 0, nullptr, nullptr),
          "fill");
  }
  check(clFinish(session().queue), "finish");
}

TEST(Host, MayTrapOnEveryFloatingPointExceptionAndKeepsItsState) {
  withEmptyCache([] {
    const TemporaryFolder folder;
    const std::string output = redirectOutput(folder);
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    const auto before = hostState();
    work(/*talk=*/true);
    fillImageWithRoundedColour();
    const auto after = hostState();
    fedisableexcept(FE_ALL_EXCEPT);
    EXPECT_EQ(after, before);
    EXPECT_EQ(contentsOf(output), "0.33\n0.33\n");
  });
}

TEST(Host, MayIgnoreSigchld) {
  withEmptyCache([] {
    std::signal(SIGCHLD, SIG_IGN);
    work();
  });
}

TEST(Host, MayReapChildrenAndFindsNoneOfOurs) {
  withEmptyCache([] {
    static std::atomic<int> noticed{0};
    std::signal(SIGCHLD, [](int) { ++noticed; });
    const std::jthread reaper([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(100us)) noticed += waitpid(-1, nullptr, WNOHANG) >= 0;
    });
    work();
    EXPECT_EQ(noticed, 0);
  });
}

TEST(Host, MayInterruptEveryCall) {
  withEmptyCache([] {
    struct sigaction without_restart{};
    without_restart.sa_handler = [](int) {};
    sigaction(SIGUSR1, &without_restart, nullptr);
    const std::jthread pest([host = pthread_self()](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(100us)) pthread_kill(host, SIGUSR1);
    });
    work();
  });
}

TEST(Host, MayCancelAThreadThatIsInACall) {
  withEmptyCache([] {
    const TemporaryFolder folder;
    redirectOutput(folder);
    setenv("PLUMBCL_LOG", "info", 1);
    // The loader's own first call reads files.
    session();
    static bool finished = false;
    const auto cancelled = [](void*) -> void* {
      pthread_cancel(pthread_self());
      finished = cycle(1, /*talk=*/true) && cycle(1, /*talk=*/true);
      pthread_testcancel();
      return nullptr;
    };
    pthread_t thread{};
    void* result = nullptr;
    ASSERT_EQ(pthread_create(&thread, nullptr, cancelled, nullptr), 0);
    pthread_join(thread, &result);
    EXPECT_TRUE(finished);
    EXPECT_EQ(result, PTHREAD_CANCELED);
    EXPECT_TRUE(cycle(2));
  });
}

TEST(Host, MayCloseItsStandardStreams) {
  withEmptyCache([] {
    setenv("PLUMBCL_LOG", "info", 1);
    const int kept = dup(STDERR_FILENO);
    close_range(STDIN_FILENO, STDERR_FILENO, 0);
    work(/*talk=*/true);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) EXPECT_EQ(fcntl(stream, F_GETFD), -1);
    dup2(kept, STDERR_FILENO);
  });
}

TEST(Host, MayHaveSmallStacks) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need larger stacks";
  withEmptyCache([] {
    // The compiler inherits this.
    const rlimit small{128 << 10, 128 << 10};
    ASSERT_EQ(setrlimit(RLIMIT_STACK, &small), 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    pthread_setattr_default_np(&attributes);
    std::jthread([] {
      work();
      const std::string nested = std::string(500, '(') + '1' + std::string(500, ')');
      EXPECT_EQ(Program("constant int one = " + nested + ';').log(), "");
    }).join();
  });
}

TEST(Host, MayRaceToTheFirstBuildAndLaunch) {
  withEmptyCache([] {
    std::latch start(4);
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        start.arrive_and_wait();
        EXPECT_TRUE(cycle(1));
      });
    }
  });
}

TEST(Host, MayForkAndBuildInBothProcesses) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  withEmptyCache([] {
    EXPECT_TRUE(cycle(1));
    const std::jthread busy([] { EXPECT_TRUE(cycle(2)); });
    EXPECT_EQ(inForkedChild([] { return cycle(1) && cycle(3); }), 0);
  });
}

TEST(Host, MayRunOutOfDescriptorsForAWhile) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need descriptors to check memory";
  withEmptyCache([] {
    const Buffer<int> out(1);
    const Kernel kernel =
        Program("global int seven = 7; kernel void k(global int* out) { *out = seven; }", "-cl-std=CL3.0").kernel();
    kernel.set(0, out);
    setLimit(RLIMIT_NOFILE, 0);
    EXPECT_THAT(buildFailure("kernel void other() {}"), HasSubstr("Too many open files"));
    for (int launch = 0; launch < 10; ++launch) {
      OwnedEvent event;
      check(kernel.enqueue({.global = 1}, event.receive()), "enqueue");
      EXPECT_NE(waitFor(event), CL_SUCCESS);
      EXPECT_EQ(statusOf(event), CL_OUT_OF_RESOURCES);
    }
    setLimit(RLIMIT_NOFILE, 256);
    EXPECT_EQ(kernel.run({.global = 1}).executor, "optimised");
    EXPECT_THAT(out.read(), testing::ElementsAre(7));
  });
}

TEST(Host, MayRunOutOfMemoryInALaunch) {
  if (kSanitized) GTEST_SKIP() << "sanitizers need a vast address space";
  inFreshProcess([] {
    const Buffer<int> out(1);
    const Kernel kernel =
        Program("kernel void k(global int* out) { int a[20 << 20]; a[*out] = 1; *out = a[*out / 2] - 1; }").kernel();
    kernel.run({.global = 1}, out);
    setLimit(RLIMIT_AS, 0);
    OwnedEvent event;
    const cl_int enqueued = kernel.enqueue({.global = 1}, event.receive());
    const cl_int finished = clFinish(session().queue);
    setLimit(RLIMIT_AS, RLIM_INFINITY);
    ASSERT_TRUE(enqueued == CL_SUCCESS && finished == CL_SUCCESS);
    EXPECT_EQ(statusOf(event), CL_OUT_OF_HOST_MEMORY);
    kernel.run({.global = 1});
  });
}

TEST(Host, MayExitWhileAKernelPrintsWithoutEnd) {
  inFreshProcess([] {
    ASSERT_NE(std::freopen("/dev/null", "w", stdout), nullptr);
    static const Kernel kernel =
        Program(R"(kernel void k(volatile global int* x) { for (;;) *x = 1 + printf("%f\n", 1.0f); })").kernel();
    static std::atomic<int> started{0};
    check(clSetKernelArgSVMPointer(kernel.get(), 0, &started), "argument");
    check(kernel.enqueue({.global = 64, .local = 1}), "enqueue");
    while (started == 0) std::this_thread::yield();
  });
}

TEST(Host, MayBuildInAStaticDestructor) {
  inFreshProcess([] {
    setenv("PLUMBCL_CACHE_DIR", "/dev/null", 1);
    // Registered before the driver is loaded, so it runs after any destructor of the driver's.
    std::atexit([] {
      if (!cycle(2)) _exit(EXIT_FAILURE);
    });
    EXPECT_TRUE(cycle(1));
  });
}

TEST(Host, StaysFlatOverAThousandCycles) {
  if (kSanitized) GTEST_SKIP() << "sanitizers keep freed memory";
  withEmptyCache([] {
    setenv("PLUMBCL_THREADS", "1", 1);
    const auto cycles = [](int first, int count) {
      const int period = fullRun() ? 1 : 100;
      for (int i = first; i < first + count; ++i) ASSERT_TRUE(cycle(i / period));
    };
    cycles(0, 20);
    const size_t threads = entriesIn("/proc/self/task");
    const size_t descriptors = entriesIn("/proc/self/fd");
    const size_t mappings = mappingCount();
    const size_t heap = mallinfo2().uordblks;
    const size_t resident = residentBytes();
    cycles(20, 1000);
    // The thread that asked for the last compile may not have ended yet.
    EXPECT_LE(entriesIn("/proc/self/task"), threads + 1);
    EXPECT_EQ(entriesIn("/proc/self/fd"), descriptors);
    EXPECT_LE(mappingCount(), mappings + 12);
    EXPECT_LE(mallinfo2().uordblks, heap + 64'000);
    // Released handles are set aside, at 48 bytes each, until there are enough to reuse.
    EXPECT_LE(residentBytes(), resident + 4'000'000);
  });
}

}  // namespace
}  // namespace plumbcl::test
