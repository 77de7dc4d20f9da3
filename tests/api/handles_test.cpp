// Handles that are null, released, or of the wrong kind, and how long objects live.
#include <CL/cl_icd.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <span>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/support/kernel.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

using testing::HasSubstr;

// The loader answers for a null handle by itself, so these tests call the driver's table directly.
const cl_icd_dispatch& driver() { return **reinterpret_cast<const cl_icd_dispatch* const*>(session().platform); }

struct Kind {
  const char* name;
  cl_int invalid;
  std::function<void*()> make;
  std::function<cl_int(void*)> retain;
  std::function<cl_int(void*)> release;
};

template <typename Handle>
Kind kind(const char* name, cl_int invalid, std::function<void*()> make, cl_int (*retain)(Handle),
          cl_int (*release)(Handle)) {
  return {name, invalid, std::move(make), [retain](void* handle) { return retain(static_cast<Handle>(handle)); },
          [release](void* handle) { return release(static_cast<Handle>(handle)); }};
}

cl_device_id newSubDevice() {
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END,
                                              0};
  cl_device_id device = nullptr;
  check(clCreateSubDevices(session().device, one, 1, &device, nullptr), "partitioning");
  return device;
}

std::vector<Kind> kinds() {
  const Session& s = session();
  const cl_icd_dispatch& cl = driver();
  const char* source = "";
  const auto built = std::make_shared<Program>("kernel void k() {}");
  std::vector all{
      kind(
          "context", CL_INVALID_CONTEXT,
          [&s] { return create(clCreateContext, nullptr, 1, &s.device, nullptr, nullptr); }, cl.clRetainContext,
          cl.clReleaseContext),
      kind(
          "queue", CL_INVALID_COMMAND_QUEUE,
          [&s] { return create(clCreateCommandQueue, s.context.get(), s.device, 0); }, cl.clRetainCommandQueue,
          cl.clReleaseCommandQueue),
      kind(
          "buffer", CL_INVALID_MEM_OBJECT, [&s] { return create(clCreateBuffer, s.context.get(), 0, 4, nullptr); },
          cl.clRetainMemObject, cl.clReleaseMemObject),
      kind(
          "event", CL_INVALID_EVENT, [&s] { return create(clCreateUserEvent, s.context.get()); }, cl.clRetainEvent,
          cl.clReleaseEvent),
      kind(
          "program", CL_INVALID_PROGRAM,
          [&s, source]() mutable { return create(clCreateProgramWithSource, s.context.get(), 1, &source, nullptr); },
          cl.clRetainProgram, cl.clReleaseProgram),
      kind(
          "kernel", CL_INVALID_KERNEL, [built] { return create(clCreateKernel, built->get(), "k"); }, cl.clRetainKernel,
          cl.clReleaseKernel),
      kind(
          "sampler", CL_INVALID_SAMPLER,
          [&s] { return create(clCreateSamplerWithProperties, s.context.get(), nullptr); }, cl.clRetainSampler,
          cl.clReleaseSampler),
  };
  if (info<cl_uint>(clGetDeviceInfo, s.device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1) {
    all.push_back(kind("sub-device", CL_INVALID_DEVICE, newSubDevice, cl.clRetainDevice, cl.clReleaseDevice));
  }
  return all;
}

TEST(Handles, StayInvalidLongAfterTheirRelease) {
  for (const Kind& kind : kinds()) {
    SCOPED_TRACE(kind.name);
    void* handle = kind.make();
    EXPECT_EQ(kind.retain(handle), CL_SUCCESS);
    EXPECT_EQ(kind.release(handle), CL_SUCCESS);
    EXPECT_EQ(kind.release(handle), CL_SUCCESS);
    for (int i = 0; i < fewerIfSanitized(20'000); ++i) {
      void* other = kind.make();
      ASSERT_EQ(kind.retain(handle), kind.invalid);
      ASSERT_EQ(kind.release(other), CL_SUCCESS);
    }
    EXPECT_EQ(kind.release(handle), kind.invalid);
  }
}

TEST(Handles, OfAnotherKindOrNoneAreRefusedUnread) {
  const std::vector<Kind> all = kinds();
  for (const Kind& given : all) {
    void* handle = given.make();
    for (const Kind& expected : all) {
      if (&expected != &given) EXPECT_EQ(expected.release(handle), expected.invalid) << given.name;
    }
    for (void* bad : {static_cast<void*>(nullptr), reinterpret_cast<void*>(0xbad0),
                      static_cast<void*>(session().platform), static_cast<void*>(static_cast<char*>(handle) + 8)}) {
      EXPECT_EQ(given.retain(bad), given.invalid) << given.name;
    }
    EXPECT_EQ(driver().clUnloadPlatformCompiler(static_cast<cl_platform_id>(handle)), CL_INVALID_PLATFORM);
    EXPECT_EQ(given.release(handle), CL_SUCCESS);
  }
}

TEST(Handles, AreReusedEventually) {
  cl_event first = newUserEvent(session().context);
  int made = 0;
  while (made < 200'000 && newUserEvent(session().context) != first) ++made;
  EXPECT_LT(made, 200'000);
}

TEST(Handles, ThatAreReusedDoNotReviveAKernelsArgument) {
  const Kernel kernel = Program("kernel void k(global int* out) { *out = 1; }").kernel();
  cl_mem released = nullptr;
  {
    const OwnedMemory buffer = newBuffer(session().context, 4);
    kernel.set(0, released = buffer);
  }
  OwnedMemory heir;
  for (int made = 0; made < 200'000 && heir != released; ++made) heir = newBuffer(session().context, 4);
  ASSERT_EQ(heir, released);
  EXPECT_EQ(kernel.enqueue({.global = 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(lastReason(), HasSubstr("released since clSetKernelArg"));
}

TEST(Handles, MisuseIsExplainedToTheContext) {
  const Session& s = session();
  cl_event released = newUserEvent(s.context);
  EXPECT_EQ(waitFor(released), CL_INVALID_EVENT);
  EXPECT_EQ(lastReason(), "clWaitForEvents: CL_INVALID_EVENT: the event has been released");

  EXPECT_EQ(clEnqueueMarkerWithWaitList(s.queue, 1, &released, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  char byte = 0;
  EXPECT_EQ(clEnqueueReadBuffer(s.queue, reinterpret_cast<cl_mem>(s.context.get()), CL_TRUE, 0, 1, &byte, 0, nullptr,
                                nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(lastReason(), HasSubstr("the memory object is really the handle of a context"));
}

TEST(Handles, FromAQueryAreUsableWhileTheObjectLives) {
  cl_mem parent = create(clCreateBuffer, session().context.get(), 0, 256, nullptr);
  OwnedMemory part = newSubBuffer(parent, 128, 128);
  EXPECT_EQ(clReleaseMemObject(parent), CL_SUCCESS);
  EXPECT_EQ(clReleaseMemObject(parent), CL_INVALID_MEM_OBJECT);

  EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
  EXPECT_EQ(clRetainMemObject(parent), CL_SUCCESS);
  part = {};
  EXPECT_EQ(info<size_t>(clGetMemObjectInfo, parent, CL_MEM_SIZE), 256);
  EXPECT_EQ(clReleaseMemObject(parent), CL_SUCCESS);
  EXPECT_EQ(clRetainMemObject(parent), CL_INVALID_MEM_OBJECT);
}

template <char mark, typename Handle>
void append(Handle, void* text) {
  *static_cast<std::string*>(text) += mark;
}

TEST(DestructorCallbacks, RunNewestFirstInsideTheLastRelease) {
  for (int round = 0; round < 100; ++round) {
    std::string calls;
    {
      const Session own;
      const OwnedMemory buffer = newBuffer(own.context, 1 << 20);
      check(clSetContextDestructorCallback(own.context, append<'c', cl_context>, &calls), "callback");
      check(clSetMemObjectDestructorCallback(buffer, append<'1', cl_mem>, &calls), "callback");
      check(clSetMemObjectDestructorCallback(buffer, append<'2', cl_mem>, &calls), "callback");
      check(clEnqueueFillBuffer(own.queue, buffer, "x", 1, 0, 1 << 20, 0, nullptr, nullptr), "fill");
      check(clFlush(own.queue), "flush");
      check(clFinish(own.queue), "finish");
      ASSERT_EQ(calls, "");
    }
    ASSERT_EQ(calls, "21c");
  }
}

TEST(DestructorCallbacks, WaitForCommandsThatUseTheObject) {
  const Session own;
  const OwnedEvent gate = newUserEvent(own.context);
  cl_event wait = gate;
  std::atomic<bool> called{false};
  {
    const OwnedMemory buffer = newBuffer(own.context, 4);
    check(clSetMemObjectDestructorCallback(
              buffer, [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &called),
          "callback");
    check(clEnqueueFillBuffer(own.queue, buffer, "x", 1, 0, 4, 1, &wait, nullptr), "fill");
  }
  EXPECT_FALSE(called);
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  while (!called) std::this_thread::yield();
}

TEST(Dispatch, HasEverySlotAndRefusesAbsentFeatures) {
  EXPECT_THAT(std::span(reinterpret_cast<void* const*>(&driver()), sizeof driver() / sizeof(void*)),
              testing::Each(testing::NotNull()));
  const Session& s = session();
  EXPECT_EQ(errorOf(clCreateFromGLBuffer, s.context.get(), 0, 1), CL_INVALID_CONTEXT);
  EXPECT_EQ(clGetGLObjectInfo(newBuffer(s.context, 4), nullptr, nullptr), CL_INVALID_GL_OBJECT);
}

}  // namespace
}  // namespace plumbcl::test
