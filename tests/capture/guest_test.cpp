// The layer among events, threads and processes: nothing deadlocks, and the program sees what it always did.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "tests/capture/recorded.h"

namespace plumbcl::test {
namespace {

using capture::Launch;
using testing::ElementsAre;
using testing::HasSubstr;

OwnedQueue makeQueue(cl_command_queue_properties properties = 0) {
  return OwnedQueue(clCreateCommandQueue(session().context, session().device, properties, nullptr));
}

OwnedEvent userEvent() { return OwnedEvent(clCreateUserEvent(session().context, nullptr)); }

// Adds `n` to the first element.
OwnedEvent add(cl_command_queue queue, const Kernel& kernel, cl_mem buffer, int n, std::vector<cl_event> waits = {}) {
  kernel.set(0, buffer);
  kernel.set(1, n);
  const size_t one = 1;
  OwnedEvent event;
  check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, nullptr, waits.size(),
                               waits.empty() ? nullptr : waits.data(), event.receive()),
        "clEnqueueNDRangeKernel");
  return event;
}

cl_int await(cl_event event) { return clWaitForEvents(1, &event); }

TEST(CaptureGuest, ReadsMemoryWhenAHeldLaunchRunsAndNotWhenItIsEnqueued) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(1);
    const OwnedQueue queue = makeQueue(CL_QUEUE_PROFILING_ENABLE);
    const OwnedEvent start = userEvent();
    add(queue, kernel, out.get(), 1, {start});
    add(queue, kernel, Buffer<int>(1).get(), 5);
    const OwnedEvent last = add(queue, kernel, out.get(), 10);
    EXPECT_EQ(kernel.enqueue({4, 3}), CL_INVALID_WORK_GROUP_SIZE);
    out.write({100});
    clSetUserEventStatus(start, CL_COMPLETE);

    EXPECT_EQ(await(last), CL_SUCCESS);
    EXPECT_EQ(info<cl_command_type>(clGetEventInfo, last, CL_EVENT_COMMAND_TYPE), CL_COMMAND_NDRANGE_KERNEL);
    EXPECT_GT(info<cl_ulong>(clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END), 0);
    EXPECT_THAT(out.read(), ElementsAre(111));
  });
  ASSERT_EQ(run.launches.size(), 3);
  EXPECT_THAT(run.before(0), ElementsAre(100));
  EXPECT_THAT(run.after(0), ElementsAre(101));
  EXPECT_THAT(run.after(1), ElementsAre(5));
  EXPECT_THAT(run.after(2), ElementsAre(111));
}

TEST(CaptureGuest, LetsALaterLaunchOvertakeInAnOutOfOrderQueue) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(1);
    const OwnedQueue queue = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const OwnedEvent start = userEvent();
    add(queue, kernel, out.get(), 1, {start});
    await(add(queue, kernel, out.get(), 10));
    clSetUserEventStatus(start, CL_COMPLETE);
    clFinish(queue);
  });
  EXPECT_EQ(run.launches.at(0).number, 2);
  EXPECT_THAT(run.before(1), ElementsAre(10));
  EXPECT_THAT(run.after(1), ElementsAre(11));
}

TEST(CaptureGuest, PassesOnTheFailureOfAUserEvent) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(1);
    const OwnedQueue queue = makeQueue();
    const OwnedEvent start = userEvent();
    const OwnedEvent failed = add(queue, kernel, out.get(), 1, {start});
    clSetUserEventStatus(start, -1);
    EXPECT_EQ(await(failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    await(add(session().queue, kernel, out.get(), 10));
  });
  EXPECT_THAT(run.launches.at(0).unchecked, HasSubstr("waited for failed"));
  EXPECT_THAT(run.after(1), ElementsAre(10));
}

TEST(CaptureGuest, CapturesALaunchFromACallback) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(1);
    std::packaged_task<OwnedEvent()> again([&] { return add(session().queue, kernel, out.get(), 10); });
    std::future<OwnedEvent> second = again.get_future();
    const OwnedEvent start = userEvent();
    const auto call = [](cl_event, cl_int, void* task) { (*static_cast<decltype(&again)>(task))(); };
    clSetEventCallback(add(session().queue, kernel, out.get(), 1, {start}), CL_COMPLETE, call, &again);
    clSetUserEventStatus(start, CL_COMPLETE);
    await(second.get());
  });
  EXPECT_THAT(run.after(1), ElementsAre(11));
}

TEST(CaptureGuest, KeepsThreadsThatShareABufferApart) {
  constexpr int kThreads = 4, kRounds = 25;
  const Recorded run([] {
    const Program program(kAdd);
    const Buffer<int> out(2);
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&] {
        const Kernel kernel = program.kernel();
        const OwnedQueue queue = makeQueue();
        for (int round = 0; round < kRounds; ++round) {
          clEnqueueFillBuffer(queue, out.get(), &round, 4, 4, 4, 0, nullptr, nullptr);
          add(queue, kernel, out.get(), 1);
        }
        clFinish(queue);
      });
    }
  });
  ASSERT_EQ(run.launches.size(), kThreads * kRounds);
  for (int i = 0; i < kThreads * kRounds; ++i) EXPECT_THAT(run.after(i), ElementsAre(i + 1, run.before(i)[1]));
}

TEST(CaptureGuest, KeepsTheInputsOfALaunchThatKillsTheProcess) {
  const auto program = [] {
    const Kernel kernel = Program("kernel void k(global int* a, long i) { *(i ? (global int*)i : a) += 1; }").kernel();
    const Buffer<int> out(1);
    launch(kernel, {1}, out, 0L);
    launch(kernel, {1}, out, 8L);
  };
  const Recorded run(program, {}, 128 + SIGSEGV);
  EXPECT_THAT(run.after(0), ElementsAre(1));
  EXPECT_THAT(run.before(1), ElementsAre(1));
  EXPECT_EQ(run.launches[1].outcome, Launch::Outcome::kUnfinished);
}

TEST(CaptureGuest, RecordsForkedChildrenAndAProgramThatClosesItsDescriptors) {
  const Recorded run([] {
    const auto work = [](int n) {
      const Kernel kernel = Program(kAdd).kernel();
      for (int i = 0; i < 20; ++i) launch(kernel, {1}, Buffer<int>(std::vector{i}), n);
    };
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    for (int child = 1; child <= 3; ++child) {
      if (fork() != 0) continue;
      closefrom(STDERR_FILENO + 1);
      work(100 * child);
      _exit(EXIT_SUCCESS);
    }
    work(0);
    for (int status = 0; wait(&status) > 0;) EXPECT_EQ(status, 0);
  });
  std::set<int> numbers, sums;
  for (size_t i = 0; i < run.launches.size(); ++i) {
    numbers.insert(run.launches[i].number);
    sums.insert(run.after(i).at(0));
  }
  EXPECT_THAT(numbers, testing::ElementsAreArray(counting(80, 1)));
  EXPECT_EQ(sums.size(), 80);
}

TEST(CaptureGuest, LetsTheProgramGoOnWhenTheFileCannotGrow) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(counting(100'000));
    launch(kernel, {100'000}, out, 1);
    const rlimit limit{1 << 20, 1 << 20};
    setrlimit(RLIMIT_FSIZE, &limit);
    for (int i = 1; i < 20; ++i) launch(kernel, {100'000}, out, 1);
    EXPECT_TRUE(out.read() == counting(100'000, 20));
  });
  EXPECT_TRUE(run.after(0) == counting(100'000, 1));
  EXPECT_THAT(capture::shortcoming(run.reader->totals()), HasSubstr("incomplete"));
}

TEST(CaptureGuest, HoldsNoMemoryForLaunchesThatWait) {
  const Recorded run([] {
    const auto peak = [] {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss << 10;
    };
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> out(1 << 20);
    add(session().queue, kernel, out.get(), 1);
    const long before = peak();
    const OwnedEvent start = userEvent();
    for (int i = 0; i < 50; ++i) add(session().queue, kernel, out.get(), 1, {start});
    clSetUserEventStatus(start, CL_COMPLETE);
    clFinish(session().queue);
    EXPECT_LT(peak() - before, 4 * out.bytes());
  });
  EXPECT_EQ(run.after(50)[0], 51);
}

}  // namespace
}  // namespace plumbcl::test
