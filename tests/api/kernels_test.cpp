// How queues, threads and sub-devices treat compiled kernels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <cfloat>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

std::atomic<int>* newSharedInts(size_t count) {
  auto* ints = static_cast<std::atomic<int>*>(
      clSVMAlloc(session().context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, count * sizeof(int), 0));
  std::uninitialized_value_construct_n(ints, count);
  return ints;
}

TEST(Kernels, ThatCannotLoopRunInsideTheEnqueue) {
  const Buffer<int> out(64);
  const Kernel kernel = Program("kernel void k(global int* out) { out[get_global_id(0)] += 1; }").kernel();
  ASSERT_EQ(kernel.run({.global = 64}, out).executor, "optimised");
  OwnedEvent event;
  check(kernel.enqueue({.global = 64}, event.receive()), "enqueue");
  EXPECT_EQ(statusOf(event), CL_COMPLETE);
  EXPECT_THAT(out.read(), testing::Each(2));
}

TEST(Kernels, ThatWereBriefButCanLoopNeverBlockTheEnqueue) {
  const Kernel kernel = Program(R"(
    void await(volatile global int* flag) { while (*flag == 0) {} }
    kernel void k(global int* flag) { await(flag); })")
                            .kernel();
  std::atomic<int>* flag = newSharedInts(1);
  check(clSetKernelArgSVMPointer(kernel.get(), 0, flag), "argument");
  *flag = 1;
  for (int i = 0; i < 3; ++i) kernel.run({.global = 1});

  *flag = 0;
  OwnedEvent event;
  check(kernel.enqueue({.global = 1}, event.receive()), "enqueue");
  EXPECT_NE(statusOf(event), CL_COMPLETE);
  *flag = 1;
  EXPECT_EQ(waitFor(event), CL_SUCCESS);
  clSVMFree(session().context, flag);
}

TEST(Kernels, RunInOpenCLsFloatModeWhateverTheCallers) {
  const Kernel kernel = Program(R"(
    kernel void k(global float* x) { x[0] += 1e-10f; x[1] *= 0.5f; x[2] = 1 / x[2]; })")
                            .kernel();
  const Buffer<float> values(3);
  // The second launch needs no compiler, and runs on this thread.
  for (int launch = 0; launch < 2; ++launch) {
    values.write({1, FLT_MIN, 0});
    std::fenv_t original;
    std::fegetenv(&original);
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    const unsigned before = _mm_getcsr();
    kernel.set(0, values);
    const cl_int enqueued = kernel.enqueue({.global = 1});
    const cl_int finished = clFinish(session().queue);
    const unsigned after = _mm_getcsr();
    std::fesetenv(&original);

    EXPECT_TRUE(enqueued == CL_SUCCESS && finished == CL_SUCCESS);
    EXPECT_EQ(after, before);
    EXPECT_THAT(values.read(), testing::ElementsAre(1, FLT_MIN / 2, INFINITY));
  }
}

TEST(Kernels, ThatNeverEndDoNotDelayExit) {
  inFreshProcess([] {
    static const Kernel kernel = Program("kernel void k(volatile global int* x) { for (;;) *x = 1; }").kernel();
    std::atomic<int>* started = newSharedInts(1);
    check(clSetKernelArgSVMPointer(kernel.get(), 0, started), "argument");
    check(kernel.enqueue({.global = 64, .local = 1}), "enqueue");
    while (*started == 0) std::this_thread::yield();
  });
}

TEST(Kernels, TakeHostMemoryThatIsLessAlignedThanTheirVectors) {
  const char* source = R"(
    typedef struct { float8 a, b; } Pair;
    kernel void k(global float8* x, global const Pair* pairs) {
      const Pair pair = pairs[get_global_id(0)];
      x[get_global_id(0)] += pair.a + pair.b;
    })";
  for (const std::string& options : {std::string(), atWidth(1), kSse4, kReference}) {
    constexpr size_t kItems = 16;
    alignas(64) std::array<float, 1 + 24 * kItems> floats;
    floats.fill(1);
    const OwnedMemory x = newBuffer(session().context, 32 * kItems, CL_MEM_USE_HOST_PTR, &floats[1]);
    const OwnedMemory pairs = newBuffer(session().context, 64 * kItems, CL_MEM_USE_HOST_PTR, &floats[1 + 8 * kItems]);
    Program(source, options).kernel().run({.global = kItems}, x.get(), pairs.get());
    EXPECT_EQ(std::ranges::count(floats, 3.0f), 8 * kItems) << options;
  }
}

TEST(Kernels, ThatStartTogetherShareTheirProgramsVariables) {
  // The ballast makes the variables slow to set up.
  const Kernel kernel = Program(R"(
    global int ballast[1 << 22];
    global int count = 10;
    global int* global counter = &count;
    kernel void k(global int* out) { atomic_max(out, atomic_inc(counter) + 1); atomic_inc(&ballast[0]); })",
                                "-cl-std=CL3.0")
                            .kernel();
  const Buffer<int> out(1);
  kernel.set(0, out);
  const OwnedQueue queue(
      create(clCreateCommandQueue, session().context.get(), session().device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  for (int i = 0; i < 8; ++i) check(clEnqueueTask(queue, kernel.get(), 0, nullptr, nullptr), "enqueue");
  check(clFinish(queue), "finish");
  EXPECT_THAT(out.read(), testing::ElementsAre(18));
}

TEST(SubDevices, UseTheBuildOfTheirParent) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", "2", 1);
    std::array<cl_device_id, 3> devices{nullptr, nullptr, session().device};
    const std::array<cl_device_partition_property, 3> singly{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    check(clCreateSubDevices(devices[2], singly.data(), 2, devices.data(), nullptr), "partitioning");
    const Owned<cl_device_id, clReleaseDevice> first(devices[0]);
    const Owned<cl_device_id, clReleaseDevice> second(devices[1]);
    const OwnedContext context(create(clCreateContext, nullptr, 3, devices.data(), nullptr, nullptr));
    const char* source = "kernel void k() {}";
    const OwnedProgram program(create(clCreateProgramWithSource, context.get(), 1, &source, nullptr));
    check(clBuildProgram(program, 1, &devices[2], nullptr, nullptr, nullptr), "building");
    EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_STATUS),
              CL_BUILD_SUCCESS);

    const OwnedQueue queue(create(clCreateCommandQueue, context.get(), devices[0], 0));
    OwnedEvent event;
    check(clEnqueueTask(queue, Kernel(program, "k").get(), 0, nullptr, event.receive()), "enqueue");
    EXPECT_EQ(waitFor(event), CL_SUCCESS);
  });
}

}  // namespace
}  // namespace plumbcl::test
