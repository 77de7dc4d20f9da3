// What OpenCL 3.1 adds to the API and the language, and the small extensions beside it.
#include <CL/cl_ext.h>
#include <CL/cl_icd.h>

#include <algorithm>

#include "tests/features/common.h"

namespace plumbcl::test {
namespace {

using Language = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Language);

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

bool hasSpirv() { return !infoText(clGetDeviceInfo, session().device, CL_DEVICE_IL_VERSION).empty(); }

bool listsLanguage(cl_version version) {
  std::array<cl_name_version, 16> all{};
  check(clGetDeviceInfo(session().device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, sizeof all, all.data(), nullptr), "query");
  return std::ranges::count(all, version, &cl_name_version::version) == 1;
}

TEST(Version, Is31ExactlyWhenThereIsSpirv) {
  const int minor = hasSpirv() ? 1 : 0;
  const auto text = testing::StartsWith("OpenCL 3." + std::to_string(minor) + " ");
  EXPECT_THAT(infoText(clGetPlatformInfo, session().platform, CL_PLATFORM_VERSION), text);
  EXPECT_THAT(infoText(clGetDeviceInfo, session().device, CL_DEVICE_VERSION), text);
  EXPECT_EQ(info<cl_version>(clGetPlatformInfo, session().platform, CL_PLATFORM_NUMERIC_VERSION),
            CL_MAKE_VERSION(3, minor, 0));
  EXPECT_EQ(deviceInfo<cl_version>(CL_DEVICE_NUMERIC_VERSION), CL_MAKE_VERSION(3, minor, 0));
  EXPECT_EQ(resultOf(Program(storing("__OPENCL_VERSION__")).get()), 300 + 10 * minor);
  EXPECT_EQ(listsLanguage(CL_MAKE_VERSION(3, 1, 0)), hasSpirv());
  EXPECT_TRUE(listsLanguage(CL_MAKE_VERSION(2, 0, 0)));
}

TEST(Version, DecidesWhetherALocalArgumentMayBeEmpty) {
  const Kernel kernel = Program("kernel void k(local int* unused, global int* out) { *out = 1; }").kernel();
  if (!hasSpirv()) {
    EXPECT_EQ(clSetKernelArg(kernel.get(), 0, 0, nullptr), CL_INVALID_ARG_SIZE);
    return;
  }
  const Buffer<cl_int> out(1);
  kernel.run({.global = 1}, Local{0}, out);
  EXPECT_THAT(out.read(), ElementsAre(1));
}

TEST(Version, FallsBackTo30WithoutATranslator) {
  const Finished run =
      runProcess({thisProgram(), "--gtest_filter=Version.Is31*:Version.Decides*"}, {"PLUMBCL_SPIRV_TRANSLATOR=none"});
  EXPECT_THAT(run.out, HasSubstr("[  PASSED  ] 2 tests")) << run.out;
}

TEST(Version, OfTheLanguageHasItsMacros) {
  const Program program(R"(kernel void k(global int* out) {
      out[0] = __OPENCL_C_VERSION__, out[1] = CL_VERSION_3_1, out[2] = __opencl_c_pipes + __opencl_c_device_enqueue;
      if (out[0] == 0) printf("%zu %td", sizeof(int), out - out);
    })",
                        kCl31);
  EXPECT_EQ(program.log(), "");
  EXPECT_THAT(outputOf(program, 3), ElementsAre(310, 310, 2));
  EXPECT_EQ(resultOf(Program(storing("__OPENCL_C_VERSION__"), "-cl-std=CL3.0").get()), 300);
}

TEST(Uuids, AreWellFormedAndDistinct) {
  const auto device = deviceInfo<Uuid>(CL_DEVICE_UUID_KHR);
  EXPECT_EQ(device[6] >> 4, 8);
  EXPECT_EQ(device[8] >> 6, 2);
  EXPECT_EQ(device, deviceInfo<Uuid>(CL_DEVICE_UUID_KHR));
  EXPECT_NE(device, deviceInfo<Uuid>(CL_DRIVER_UUID_KHR));
  EXPECT_EQ(deviceInfo<cl_bool>(CL_DEVICE_LUID_VALID_KHR), cl_bool{CL_FALSE});
}

clGetKernelSuggestedLocalWorkSizeKHR_fn suggester() {
  return reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(session().platform, "clGetKernelSuggestedLocalWorkSizeKHR"));
}

Sizes suggestionFor(const Kernel& kernel, const Sizes& global) {
  Sizes local = global;
  check(suggester()(session().queue, kernel.get(), global.size(), nullptr, global.data(), local.data()), "suggesting");
  return local;
}

TEST(SuggestedLocalSize, IsWhatALaunchWouldGet) {
  const Kernel kernel = Program(R"(kernel void k(global int* out) {
      if (get_global_id(0) + get_global_id(1) == 0) out[0] = get_local_size(0), out[1] = get_local_size(1);
    })")
                            .kernel();
  const Buffer<cl_int> out(2);
  for (const Sizes& global : {Sizes{1000, 6}, Sizes{7, 300}, Sizes{1009, 1}}) {
    kernel.run({.global = global}, out);
    const Sizes local = suggestionFor(kernel, global);
    EXPECT_THAT(out.read(), ElementsAre(local[0], local[1]));
  }
}

TEST(SuggestedLocalSize, IsAcceptedEvenWhereTheDriverWouldUseAPartialGroup) {
  const Kernel kernel = Program(storing("1")).kernel();
  const Buffer<cl_int> out(1009);
  kernel.set(0, out);
  kernel.run({.global = 1009, .local = suggestionFor(kernel, 1009)});
  EXPECT_THAT(out.read(), Each(1));
}

TEST(SuggestedLocalSize, ChecksItsArguments) {
  const Kernel kernel = Program(storing("1")).kernel();
  const auto ask = [&](cl_uint dimensions, const Sizes& global) {
    std::array<size_t, 4> local{};
    return suggester()(session().queue, kernel.get(), dimensions, nullptr, global.dataOrNull(), local.data());
  };
  EXPECT_EQ(ask(1, 8), CL_INVALID_KERNEL_ARGS);
  const Buffer<cl_int> out(8);
  kernel.set(0, out);
  EXPECT_EQ(ask(4, {1, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(ask(1, {}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(ask(2, {8, 0}), CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST(SuggestedLocalSize, HasTheSlotWhereALoaderOf31LooksForIt) {
  void* const* table = *reinterpret_cast<void* const* const*>(session().queue.get());
  EXPECT_EQ(table[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void*) + 1],
            reinterpret_cast<void*>(suggester()));
}

TEST_P(Language, ClocksAdvanceAcrossWork) {
  const Program program(R"(kernel void k(global int* out) {
      const ulong first = clock_read_device(), second = clock_read_work_group();
      for (volatile int i = 0; i < 100; ++i) {}
      const uint2 halves = clock_read_hilo_sub_group();
      const ulong third = upsample(halves.hi, halves.lo);
      out[get_global_id(0)] = first <= second && second < third && third <= clock_read_device();
    })",
                        GetParam());
  EXPECT_THAT(outputOf(program, 40, {.global = 40}), Each(1));
}

TEST_P(Language, HintsChangeNoResultEvenWhenWrong) {
  const Program program(R"(kernel void k(global int* out) {
      const int id = get_global_id(0);
      __builtin_assume(id < 2);
      out[id] = __builtin_expect(id < 2, 1) ? 7 : __builtin_expect(id, 0);
    })",
                        GetParam());
  EXPECT_THAT(outputOf(program, 4, {.global = 4}), ElementsAre(7, 7, 2, 3));
}

TEST(Hints, LeaveAKernelVectorised) {
  const std::string source = storing("__builtin_expect(out[get_global_id(0)], 1) * 3");
  EXPECT_EQ(Program(source).kernel().report().width,
            Program(storing("(long)out[get_global_id(0)] * 3")).kernel().report().width);
}

}  // namespace
}  // namespace plumbcl::test
