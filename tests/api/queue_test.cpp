// Queues, events and callbacks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

constexpr cl_int kDependencyFailed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

// Calls a function once, and lets the test wait for the status that it was given.
class Callback {
 public:
  Callback(
      cl_event event, cl_int status, std::function<void(cl_event)> body = [](cl_event) {})
      : body_(std::move(body)) {
    check(clSetEventCallback(event, status, call, this), "callback");
  }

  cl_int status() { return called_.get(); }

 private:
  static void call(cl_event event, cl_int status, void* data) {
    auto& self = *static_cast<Callback*>(data);
    std::promise<cl_int> promise = std::move(self.promise_);
    self.body_(event);
    promise.set_value(status);
  }

  std::function<void(cl_event)> body_;
  std::promise<cl_int> promise_;
  std::future<cl_int> called_ = promise_.get_future();
};

TEST(Queues, CheckAndReturnTheirProperties) {
  const Session& s = session();
  const auto refusal = [&](std::vector<cl_queue_properties> list) {
    return errorOf(clCreateCommandQueueWithProperties, s.context.get(), s.device, list.data());
  };
  EXPECT_EQ(refusal({CL_QUEUE_PROPERTIES, 1 << 20, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal({CL_QUEUE_SIZE, 16, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0}), CL_INVALID_VALUE);
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const OwnedQueue queue(create(clCreateCommandQueueWithProperties, s.context.get(), s.device, list.data()));
  EXPECT_EQ((info<std::array<cl_queue_properties, 3>>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY)), list);
}

TEST(Queues, OutOfOrderOnesAreHeldOnlyByEventsAndBarriers) {
  const Session s(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const std::function<void()> nothing = [] {};
  const OwnedEvent gate = newUserEvent(s.context);
  const OwnedEvent held = enqueueCall(s.queue, nothing, {gate});
  const OwnedEvent marker = enqueueMarker(s.queue);
  const OwnedEvent passing = enqueueCall(s.queue, nothing);
  EXPECT_EQ(waitFor(enqueueMarker(s.queue, {passing})), CL_SUCCESS);

  check(clEnqueueBarrier(s.queue), "barrier");
  const OwnedEvent behind = enqueueMarker(s.queue, {passing});
  for (cl_event event : Events{held, marker, behind}) EXPECT_EQ(statusOf(event), CL_QUEUED);
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  check(clFinish(s.queue), "finish");
  for (cl_event event : Events{held, marker, behind}) EXPECT_EQ(statusOf(event), CL_COMPLETE);
}

TEST(Queues, RunTheirCommandsAfterEverythingIsReleased) {
  std::promise<void> ran;
  const std::function<void()> call = [&] { std::promise(std::move(ran)).set_value(); };
  const std::future<void> done = ran.get_future();
  {
    const Session s;
    const OwnedEvent gate = newUserEvent(s.context);
    enqueueCall(s.queue, call, {gate});
    check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  }
  EXPECT_EQ(done.wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST(Events, ProfileInOrderAndOnlyWhenAskedAndComplete) {
  const Session s(CL_QUEUE_PROFILING_ENABLE);
  cl_ulong during = 0;
  const std::function<void()> look = [&] { clGetHostTimer(s.device, &during); };
  const OwnedEvent gate = newUserEvent(s.context);
  const OwnedEvent event = enqueueCall(s.queue, look, {gate});
  const OwnedEvent unprofiled = enqueueMarker(session().queue);
  for (cl_event without : Events{event, gate, unprofiled}) {
    EXPECT_EQ(clGetEventProfilingInfo(without, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  check(waitFor(event), "wait");
  const auto at = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, event, name); };
  EXPECT_TRUE(std::ranges::is_sorted(std::array{cl_ulong{1}, at(CL_PROFILING_COMMAND_QUEUED),
                                                at(CL_PROFILING_COMMAND_SUBMIT), at(CL_PROFILING_COMMAND_START), during,
                                                at(CL_PROFILING_COMMAND_END), at(CL_PROFILING_COMMAND_COMPLETE)}));
}

TEST(UserEvents, AreSetOnceToAFinalStatus) {
  const OwnedEvent event = newUserEvent(session().context);
  EXPECT_EQ(statusOf(event), CL_SUBMITTED);
  EXPECT_EQ(Callback(event, CL_SUBMITTED).status(), CL_SUBMITTED);
  EXPECT_EQ(clSetUserEventStatus(event, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(event, -7), CL_SUCCESS);
  EXPECT_EQ(clSetUserEventStatus(event, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(statusOf(event), -7);
  EXPECT_EQ(clSetUserEventStatus(enqueueMarker(session().queue), CL_COMPLETE), CL_INVALID_EVENT);
  EXPECT_EQ(clWaitForEvents(2, Events{event, newUserEvent(Session().context)}.data()), CL_INVALID_CONTEXT);
}

TEST(UserEvents, FailWhatWaitsForThemAndLeaveTheQueueUsable) {
  for (cl_command_queue_properties properties : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const Session s(properties);
    int runs = 0;
    const std::function<void()> count = [&] { ++runs; };
    const OwnedEvent gate = newUserEvent(s.context);
    OwnedEvent last = enqueueCall(s.queue, count, {gate});
    for (int i = 0; i < fewerIfSanitized(100'000); ++i) last = enqueueMarker(s.queue, {last});
    Callback on_complete(last, CL_COMPLETE);
    Callback on_running(last, CL_RUNNING);

    check(clSetUserEventStatus(gate, -1), "set");
    const OwnedEvent later = enqueueCall(s.queue, count);
    EXPECT_EQ(clFinish(s.queue), CL_SUCCESS);
    EXPECT_EQ(waitFor(last), kDependencyFailed);
    EXPECT_EQ(on_complete.status(), kDependencyFailed);
    EXPECT_EQ(on_running.status(), kDependencyFailed);
    EXPECT_EQ(statusOf(later), CL_COMPLETE);
    EXPECT_EQ(runs, 1);

    char byte = '?';
    cl_event failed = last;
    EXPECT_EQ(clEnqueueReadBuffer(s.queue, newBuffer(s.context, 1), CL_TRUE, 0, 1, &byte, 1, &failed, nullptr),
              kDependencyFailed);
    EXPECT_EQ(byte, '?');
  }
}

TEST(UserEvents, ReleasedUnsetFailRatherThanHang) {
  const Session s;
  const OwnedEvent event = enqueueMarker(s.queue, {newUserEvent(s.context)});
  EXPECT_EQ(waitFor(event), kDependencyFailed);
}

TEST(Commands, ThatFailSayWhy) {
  const Session s;
  const std::function<void()> fail = [] { throw std::runtime_error("no good"); };
  const OwnedEvent event = enqueueCall(s.queue, fail);
  EXPECT_EQ(clFinish(s.queue), CL_SUCCESS);
  EXPECT_EQ(statusOf(event), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(lastReason(), testing::HasSubstr("no good"));
}

TEST(Callbacks, MayEnqueueAndReleaseTheirEvent) {
  const Session s;
  const OwnedEvent gate = newUserEvent(s.context);
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(s.queue, 1, Events{gate}.data(), &event), "marker");
  Callback callback(event, CL_COMPLETE, [&](cl_event own) {
    EXPECT_EQ(clReleaseEvent(own), CL_SUCCESS);
    EXPECT_EQ(statusOf(own), CL_COMPLETE);
    EXPECT_EQ(waitFor(enqueueMarker(s.queue, {own})), CL_SUCCESS);
  });
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  EXPECT_EQ(callback.status(), CL_COMPLETE);
}

TEST(Callbacks, MayWantALockThatTheWaiterHolds) {
  const Session s;
  std::mutex mutex;
  std::unique_lock held(mutex);
  const OwnedEvent gate = newUserEvent(s.context);
  Callback callback(enqueueMarker(s.queue, {gate}), CL_COMPLETE, [&](cl_event) { const std::lock_guard lock(mutex); });
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  EXPECT_EQ(clFinish(s.queue), CL_SUCCESS);
  held.unlock();
  EXPECT_EQ(callback.status(), CL_COMPLETE);
}

TEST(Threads, ShareAnOutOfOrderQueue) {
  const Session s(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  const auto work = [&](int id) {
    for (int round = 0; round < 40; ++round) {
      const size_t count = round % 8 == 0 ? 200'000 : 16;
      const size_t size = count * sizeof id;
      const OwnedMemory buffer = newBuffer(s.context, size, CL_MEM_ALLOC_HOST_PTR);
      OwnedEvent filled;
      check(clEnqueueFillBuffer(s.queue, buffer, &id, sizeof id, 0, size, 0, nullptr, filled.receive()), "fill");
      auto* mapped = static_cast<int*>(create(clEnqueueMapBuffer, s.queue.get(), buffer.get(), CL_TRUE, CL_MAP_READ, 0,
                                              size, 1, Events{filled}.data(), nullptr));
      EXPECT_TRUE(mapped[0] == id && mapped[count / 2] == id && mapped[count - 1] == id);
      check(clEnqueueUnmapMemObject(s.queue, buffer, mapped, 0, nullptr, nullptr), "unmap");
      if (round % 5 == 0) check(clFinish(s.queue), "finish");
    }
  };
  std::vector<std::jthread> threads(30);
  for (int id = 0; id < 30; ++id) threads[id] = std::jthread(work, id);
}

TEST(Threads, RacingReleasesFreeAnObjectOnce) {
  for (int round = 0; round < 100; ++round) {
    cl_mem buffer = create(clCreateBuffer, session().context.get(), 0, 4, nullptr);
    std::atomic<int> successes{0};
    const auto release = [&] { successes += clReleaseMemObject(buffer) == CL_SUCCESS; };
    std::array{std::jthread(release), std::jthread(release), std::jthread(release)}.front().join();
    ASSERT_EQ(successes, 1);
  }
}

}  // namespace
}  // namespace plumbcl::test
