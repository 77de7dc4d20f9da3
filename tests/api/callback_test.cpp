// Callbacks that misbehave, and what a destructor callback can see.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

using testing::HasSubstr;

template <typename... Arguments>
void throwing(Arguments...) {
  throw std::runtime_error("no good");
}

void awaitReason(const std::string& reason) {
  while (lastReason() != reason) std::this_thread::yield();
}

TEST(Callbacks, ThatThrowAreReportedAndHarmNothing) {
  inFreshProcess([] {
    const Session& s = session();
    const OwnedEvent gate = newUserEvent(s.context);
    check(clSetEventCallback(gate, CL_COMPLETE, throwing, nullptr), "callback");
    check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
    awaitReason("an event's callback: CL_OUT_OF_RESOURCES: no good");
    EXPECT_EQ(clSetEventCallback(gate, CL_COMPLETE, [](cl_event, cl_int, void*) { throw 1; }, nullptr), CL_SUCCESS);
    EXPECT_THAT(lastReason(), HasSubstr("threw an exception"));

    bool older_ran = false;
    OwnedMemory buffer = newBuffer(s.context, 4);
    clSetMemObjectDestructorCallback(buffer, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &older_ran);
    clSetMemObjectDestructorCallback(buffer, throwing, nullptr);
    buffer = {};
    EXPECT_TRUE(older_ran);
    EXPECT_THAT(lastReason(), HasSubstr("a destructor callback"));

    EXPECT_EQ(clBuildProgram(createProgram(""), 0, nullptr, "", throwing, nullptr), CL_SUCCESS);
    EXPECT_THAT(lastReason(), HasSubstr("a build's callback"));

    const OwnedContext context(clCreateContext(nullptr, 1, &s.device, throwing, nullptr, nullptr));
    clSetContextDestructorCallback(context, throwing, nullptr);
    EXPECT_EQ(errorOf(clCreateBuffer, context.get(), 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  });
}

struct LastCommand {
  OwnedEvent event;
  std::atomic<cl_int> status_seen{CL_QUEUED};
};

TEST(DestructorCallbacks, FindTheLastCommandComplete) {
  const Session s;
  const auto look = [](cl_mem, void* data) {
    auto& last = *static_cast<LastCommand*>(data);
    last.status_seen = statusOf(last.event) == CL_COMPLETE ? waitFor(last.event) : CL_INVALID_EVENT;
  };
  for (int round = 0; round < 300; ++round) {
    LastCommand last;
    OwnedMemory buffer = newBuffer(s.context, 256);
    check(clSetMemObjectDestructorCallback(buffer, look, &last), "callback");
    const OwnedEvent gate = newUserEvent(s.context);
    check(clEnqueueFillBuffer(s.queue, newSubBuffer(buffer, 0, 4), "x", 1, 0, 4, 1, Events{gate}.data(),
                              last.event.receive()),
          "fill");
    // Either the command lets go of the buffer last, or it races with this thread.
    if (round % 2 == 0) buffer = {};
    check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
    buffer = {};
    while (last.status_seen == CL_QUEUED) std::this_thread::yield();
    ASSERT_EQ(last.status_seen, CL_SUCCESS) << "round " << round;
  }
}

}  // namespace
}  // namespace plumbcl::test
