// Ranges, local sizes, and the memory that a launch needs.

#include <cstdint>
#include <numeric>

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

TEST(Range, IsCheckedWithTheReason) {
  const Kernel kernel = Program("kernel void k() {}").kernel();
  EXPECT_EQ(kernel.enqueue({}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(kernel.enqueue({.global = {1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(kernel.enqueue({.global = 8, .local = Sizes(0)}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = 8192, .local = 8192}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = {128, 64}, .local = {128, 64}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = 2, .offset = SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(kernel.enqueue({.global = SIZE_MAX}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = {size_t{1} << 32, size_t{1} << 32}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = 10, .local = 4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_THAT(lastReason(), HasSubstr("local size 4 of kernel k does not divide the global size 10"));
}

TEST(Range, ThatIsEmptyRunsNothing) {
  const Kernel kernel = Program(storing("1")).kernel();
  const Buffer<cl_int> out(1);
  kernel.set(0, out);
  OwnedEvent event;
  ASSERT_EQ(kernel.enqueue({.global = {1, 0}}, event.receive()), CL_SUCCESS);
  EXPECT_THAT(out.read(), ElementsAre(0));
  EXPECT_EQ(info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
}

TEST(Range, KeepsToTheRequiredLocalSize) {
  const Kernel kernel =
      Program("__attribute__((reqd_work_group_size(3, 1, 1)))" + storing("get_local_size(0)")).kernel();
  const Buffer<cl_int> out(6);
  kernel.run({.global = 6}, out);
  EXPECT_THAT(out.read(), Each(3));
  EXPECT_EQ(kernel.enqueue({.global = 6, .local = 2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(kernel.enqueue({.global = 4}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST(DefaultLocalSize, FillsVectorsAndLeavesManyGroups) {
  const std::string source = R"(
    kernel void k(global int* out) {
      if (get_global_id(0) + get_global_id(1) == 0) vstore2((int2)(get_local_size(0), get_local_size(1)), 0, out);
    })";
  const auto chosen = [&](const Sizes& global, const std::string& options = "") {
    const Buffer<cl_int> out(2);
    Program(source, options + kGeneric).kernel().run({.global = global}, out);
    return out.read();
  };
  EXPECT_THAT(chosen(100), ElementsAre(100, 1));
  EXPECT_THAT(chosen(4096), ElementsAre(64, 1));
  EXPECT_THAT(chosen(1'000'000), ElementsAre(160, 1));
  EXPECT_THAT(chosen({16, 4096}), ElementsAre(16, 16));
  EXPECT_THAT(chosen(100'003), ElementsAre(1, 1));
  EXPECT_THAT(chosen(100'003, "-cl-std=CL3.0"), ElementsAre(256, 1));
}

TEST(LocalMemory, PastTheLimitIsRefused) {
  const Kernel kernel = Program("kernel void k(local char* a, local char* b) { *a = *b; }").kernel();
  const auto limit = info<cl_ulong>(clGetDeviceInfo, session().device, CL_DEVICE_LOCAL_MEM_SIZE);
  kernel.run({.global = 1}, Local{limit - 1}, Local{1});
  for (const size_t bytes : {size_t{2}, SIZE_MAX - limit + 2}) {
    kernel.set(1, Local{bytes});
    EXPECT_EQ(kernel.enqueue({.global = 1}), CL_OUT_OF_RESOURCES);
  }
}

TEST(PrivateMemory, PastAnyMachinesIsRefused) {
  const Kernel kernel =
      Program("kernel void k(global int* out) { char a[1L << 45]; a[*out] = 1; *out = a[0]; }").kernel();
  const Buffer<cl_int> out(1);
  kernel.set(0, out);
  EXPECT_EQ(kernel.enqueue({.global = 1}), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(lastReason(), HasSubstr("private memory"));
}

TEST(LocalMemory, OfVariablesWhoseSumOverflowsIsRefused) {
  std::string declarations;
  std::string uses;
  for (int i = 0; i < 16; ++i) {
    declarations += "local char a" + std::to_string(i) + "[1L << 60];";
    uses += "*out += a" + std::to_string(i) + "[*out];";
  }
  const Buffer<cl_int> out(1);
  const std::string source = "kernel void k(global int* out) {" + declarations + uses + '}';
  for (const std::string space : {"local", "private"}) {
    const Kernel kernel = Program(source, "-Dlocal=__" + space).kernel();
    kernel.set(0, out);
    EXPECT_EQ(kernel.enqueue({.global = 1}), CL_OUT_OF_RESOURCES) << space;
  }
}

TEST(PrivateMemory, ThatIsHugeIsNotHeldForEveryLaneAndWorker) {
  const Kernel kernel =
      Program(R"(
    kernel void k(global int* out, long last) {
      char a[BYTES];
      a[last] = get_global_id(0);
      out[get_global_id(0)] = a[last + out[get_global_id(0)]];
    })",
              "-DBYTES=" + std::to_string(
                               info<cl_ulong>(clGetDeviceInfo, session().device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 4 * 3))
          .kernel();
  const Buffer<cl_int> out(64);
  EXPECT_EQ(kernel.run({.global = 64}, out, cl_long{1000}).width, 1u);
  std::vector<cl_int> expected(64);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(out.read(), expected);
}

TEST(Range, MayHaveMoreThan32BitsOfWorkItems) {
  const size_t size = (size_t{1} << 32) + 4096;
  const Buffer<cl_ulong> out(2);
  Program(R"(kernel void k(global ulong* out) {
    if (get_group_id(0) == get_num_groups(0) - 1 && get_local_id(0) == 4095) vstore2((ulong2)(get_global_id(0), get_global_size(0)), 0, out);
  })")
      .kernel()
      .run({.global = size, .local = 4096}, out);
  EXPECT_THAT(out.read(), ElementsAre(size - 1, size));
}

using Launch = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Launch);

TEST_P(Launch, RunsEachWorkItemOnceWhateverTheSize) {
  const Kernel kernel = Program(R"(
    kernel void k(global int* out) {
      out[get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2))] += 1;
    })",
                                GetParam())
                            .kernel();
  for (const Sizes& global : std::vector<Sizes>{1, 7, 257, 20'011, {3, 1009}, {37, 5, 11}, {1, 1, 300}}) {
    const Buffer<cl_int> out(global.product(), Guard::After);
    kernel.run({.global = global}, out);
    EXPECT_THAT(out.read(), Each(1)) << global.product() << " work-items";
  }
}

TEST_P(Launch, HasIdsPast32Bits) {
  const size_t offset = (size_t{1} << 32) - 20;
  const Buffer<cl_ulong> out(40);
  Program("kernel void k(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }",
          GetParam())
      .kernel()
      .run({.global = 40, .offset = offset}, out);
  std::vector<cl_ulong> expected(40);
  std::iota(expected.begin(), expected.end(), offset);
  EXPECT_EQ(out.read(), expected);
}

TEST_P(Launch, HasAPartialLastGroup) {
  const Buffer<cl_int> out(5);
  Program(storing("100 * get_enqueued_local_size(0) + 10 * get_local_size(0) + get_group_id(0)"),
          "-cl-std=CL3.0" + GetParam())
      .kernel()
      .run({.global = 5, .local = 3}, out);
  EXPECT_THAT(out.read(), ElementsAre(330, 330, 330, 321, 321));
}

TEST_P(Launch, HoldsTheLargestGroupAtABarrier) {
  const Kernel kernel = Program(R"(
    kernel void k(global int* out, local int* shared) {
      shared[get_local_id(0)] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
    })",
                                GetParam())
                            .kernel();
  const auto most = info<size_t>(clGetDeviceInfo, session().device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const Buffer<cl_int> out(2 * most);
  kernel.run({.global = 2 * most, .local = most}, out, Local{most * sizeof(cl_int)});
  EXPECT_THAT(out.read(), Each(1));
}

TEST_P(Launch, HasPrivateArraysLargerThanAStack) {
  const Kernel kernel = Program(R"(
    kernel void k(global int* out, int last) {
      int a[5 << 20];
      a[last] = get_global_id(0);
      a[last / 2] = 10;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = a[out[get_global_id(0)] + last] + a[last / 2];
    })",
                                GetParam())
                            .kernel();
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE), 8u);
  const Buffer<cl_int> out(4);
  kernel.run({.global = 4, .local = 2}, out, (5 << 20) - 1);
  EXPECT_THAT(out.read(), ElementsAre(10, 11, 12, 13));
}

TEST_P(Launch, SharesProgramVariablesAmongKernelsButNotPrograms) {
  const std::string source =
      "global int count = 5, zero; global int* global where = &count;"
      "kernel void bump() { ++*where; }" +
      storing("count + zero");
  const Program program(source, "-cl-std=CL3.0" + GetParam());
  EXPECT_GE(buildInfo<size_t>(program.get(), CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 16u);
  for (int round = 0; round < 2; ++round) program.kernel("bump").run({.global = 1});
  EXPECT_EQ(resultOf(program.get()), 7);
  EXPECT_EQ(resultOf(Program(source, "-cl-std=CL3.0" + GetParam()).get()), 5);
}

TEST_P(Launch, AlignsProgramVariablesAsTheyAsk) {
  const std::string source = R"(
    global char first = 1, a __attribute__((aligned(1024))) = 2, b __attribute__((aligned(1 << 20))) = 3;
    constant char c[2] __attribute__((aligned(1 << 16))) = {4, 5};
    kernel void k(global ulong* out) {
      out[3] = first++ + a + b + c[out[3]];
      vstore3((ulong3)((ulong)&a, (ulong)&b, (ulong)c), 0, out);
    })";
  const Buffer<cl_ulong> out(4);
  Program(source, "-cl-std=CL3.0" + GetParam()).kernel().run({.global = 1}, out);
  const std::vector<cl_ulong> words = out.read();
  EXPECT_THAT((std::array{words[0] % 1024, words[1] % (1 << 20), words[2] % (1 << 16), words[3]}),
              ElementsAre(0, 0, 0, 10));
}

TEST_P(Launch, LetsAGroupWaitForAnEarlierOne) {
  const Buffer<cl_int> turn(1);
  Program("kernel void k(global int* turn) { while (atomic_add(turn, 0) != get_group_id(0)); atomic_inc(turn); }",
          GetParam())
      .kernel()
      .run({.global = 16, .local = 1}, turn);
  EXPECT_THAT(turn.read(), ElementsAre(16));
}

TEST(ReferenceExecutor, RunsWhatIsBuiltForADebugger) {
  const Buffer<cl_int> out(1);
  EXPECT_EQ(Program(storing("1"), "-g -cl-opt-disable").kernel().run({.global = 1}, out).executor, "reference");
  EXPECT_THAT(out.read(), ElementsAre(1));
}

}  // namespace
}  // namespace plumbcl::test
