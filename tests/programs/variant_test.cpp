// Which machine code a launch gets.

#include <sys/wait.h>
#include <unistd.h>

#include <random>
#include <thread>

#include "tests/programs/common.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

using testing::Contains;
using testing::IsEmpty;

// One that no cache can know, so that what is compiled when does not depend on earlier runs.
Kernel freshKernel(const std::string& attributes = "") {
  return Program("kernel " + attributes + R"( void k(global int* out, global const int* in, int rounds) {
                    int sum = get_local_size(0);
                    for (int i = 0; i < rounds; ++i) sum += in[sum & 1];
                    out[get_global_id(0)] = sum;
                  }
                  kernel void salt(global uint* out) { *out = SALT; })",
                 "-DSALT=" + std::to_string(std::random_device()()))
      .kernel();
}

class Variants : public testing::Test {
 protected:
  Report run(const Kernel& kernel, size_t local, cl_int rounds = 0) const {
    Report report = kernel.run({.global = 64, .local = local}, out_, in_, rounds);
    EXPECT_THAT(out_.read(), Each(local));
    return report;
  }

  const Buffer<cl_int> out_{size_t{64}};
  const Buffer<cl_int> in_{size_t{2}};
};

TEST_F(Variants, TheFirstReliesOnEverythingAndOtherLaunchesTakeTheGenericOne) {
  const Kernel kernel = freshKernel();
  EXPECT_THROW(lastLaunchReport(kernel.get()), Error);
  const Report first = run(kernel, 16);
  EXPECT_THAT(first.local_size, ElementsAre(16, 1, 1));
  EXPECT_THAT(first.assumes, ElementsAre("no-global-offset", "small-range", "small-buffers", "disjoint-buffers"));
  for (const size_t local : {8, 4}) {
    const Report other = run(kernel, local);
    EXPECT_THAT(other.local_size, Each(0));
    EXPECT_THAT(other.assumes, IsEmpty());
  }
  EXPECT_EQ(run(kernel, 16).local_size, first.local_size);
}

TEST_F(Variants, ALaunchThatKeepsRunningGetsItsOwn) {
  const Kernel kernel = freshKernel();
  run(kernel, 16);
  int launches = 0;
  while (run(kernel, 8, 20'000).local_size[0] != 8) ASSERT_LT(++launches, 100'000);
  EXPECT_GT(launches, 0);
}

TEST_F(Variants, OneInTheCacheIsUsedAtOnce) {
  const Kernel kernel = freshKernel();
  run(kernel, 16);
  EXPECT_THAT(kernel.report(8).local_size, ElementsAre(8, 1, 1));
  EXPECT_THAT(run(kernel, 8).local_size, ElementsAre(8, 1, 1));
}

TEST_F(Variants, ASweepOfLocalSizesFromManyThreadsIsServed) {
  const Kernel original = freshKernel();
  const auto program = info<cl_program>(clGetKernelInfo, original.get(), CL_KERNEL_PROGRAM);
  std::vector<std::jthread> threads;
  for (size_t first = 1; first <= 4; ++first) {
    threads.emplace_back([this, program, first] {
      const Kernel kernel(program, "k");
      for (size_t local = first; local <= 40; local += 4) {
        const Buffer<cl_int> out(local);
        kernel.run({.global = local, .local = local}, out, in_, 0);
        EXPECT_THAT(out.read(), Each(local));
      }
    });
  }
}

TEST_F(Variants, EvenTheGenericOneKnowsARequiredSize) {
  const Kernel kernel = freshKernel("__attribute__((reqd_work_group_size(16, 1, 1)))");
  run(kernel, 16);
  const Report report = kernel.run({.global = 16, .offset = 16});
  EXPECT_THAT(report.local_size, ElementsAre(16, 1, 1));
  EXPECT_THAT(report.assumes, IsEmpty());
}

TEST_F(Variants, BuffersAreDisjointOnlyIfTheirBytesAre) {
  const Buffer<cl_int> whole(128);
  const auto part = [&](size_t origin) {
    const cl_buffer_region region{origin, 256};
    return OwnedMemory(clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  };
  const auto assumed = [](cl_mem out, cl_mem a, cl_mem b) {
    return Program("kernel void k(global int* out, global int* a, global int* b) { *out = *a + *b; }")
        .kernel()
        .run({.global = 1}, out, a, b)
        .assumes;
  };
  EXPECT_THAT(assumed(part(0), part(256), part(256)), Contains("disjoint-buffers"));
  EXPECT_THAT(assumed(part(128), in_.get(), part(256)), Not(Contains("disjoint-buffers")));
  EXPECT_THAT(assumed(whole.get(), part(256), in_.get()), Not(Contains("disjoint-buffers")));
}

TEST_F(Variants, NothingIsAssumedOfUnknownMemoryOrAFarRange) {
  const Kernel kernel = Program("kernel void k(global int* out) { *out = 1; }").kernel();
  cl_int plain = 0;
  check(clSetKernelArgSVMPointer(kernel.get(), 0, &plain), "SVM argument");
  EXPECT_THAT(kernel.run({.global = 1, .offset = size_t{1} << 31}).assumes, IsEmpty());
}

TEST_F(Variants, AChildOfAForkFinishesACompileThatItsParentBegan) {
  if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork";
  const Kernel kernel = freshKernel();
  kernel.set(0, out_);
  kernel.set(1, in_);
  kernel.set(2, 0);
  const size_t global = 64;
  const size_t local = 16;
  check(kernel.enqueue({.global = global, .local = local}), "launch");
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const OwnedQueue queue(clCreateCommandQueueWithProperties(session().context, session().device, nullptr, nullptr));
    cl_int result = 0;
    clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &global, &local, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, out_.get(), CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr);
    _exit(result);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(testing::ExitedWithCode(local)(status)) << status;
  EXPECT_THAT(out_.read(), Each(local));
}

TEST(Tuning, ChangesTheCodeAndNotTheResult) {
  const auto run = [](const std::string& options) {
    const Buffer<cl_int> out(64);
    Report report = Program(storing("as_int(fma(1.5f, 2, 1))"), options).kernel().run({.global = 64}, out);
    EXPECT_THAT(out.read(), Each(0x40800000)) << options;
    return report;
  };
  EXPECT_EQ(run(atWidth(4)).width, 4u);
  EXPECT_THAT(run(kGeneric).assumes, IsEmpty());
  EXPECT_EQ(run(kReference).executor, "reference");
  EXPECT_EQ(run("-plumbcl-isa=sse4").executor, "optimised");
}

}  // namespace
}  // namespace plumbcl::test
