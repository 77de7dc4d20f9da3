// The platform, devices, sub-devices and contexts.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <array>
#include <cstdlib>

#include "tests/api/helpers.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Partition = std::vector<cl_device_partition_property>;

cl_uint unitsOf(cl_device_id device) { return info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS); }

std::vector<cl_device_id> split(cl_device_id device, const Partition& how) {
  cl_uint count = 0;
  check(clCreateSubDevices(device, how.data(), 0, nullptr, &count), "counting sub-devices");
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(device, how.data(), count, parts.data(), nullptr), "making sub-devices");
  // Released at exit.
  static std::vector<Owned<cl_device_id, clReleaseDevice>> made;
  made.reserve(made.size() + count);
  for (cl_device_id part : parts) made.emplace_back(part);
  return parts;
}

std::vector<cl_uint> unitsOf(const std::vector<cl_device_id>& devices) {
  std::vector<cl_uint> units(devices.size());
  std::ranges::transform(devices, units.begin(), [](cl_device_id device) { return unitsOf(device); });
  return units;
}

TEST(Platform, NamesItselfAndHasOnlyCpus) {
  const Session& s = session();
  EXPECT_EQ(infoText(clGetPlatformInfo, s.platform, CL_PLATFORM_NAME), "PlumbCL");
  EXPECT_THAT(infoText(clGetPlatformInfo, s.platform, CL_PLATFORM_VERSION),
              testing::MatchesRegex("OpenCL 3\\.[01] .+"));
  cl_uint count = 9;
  EXPECT_EQ(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(clGetDeviceIDs(s.platform, 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_CPU, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(Platform, TakesAllTypesAsJavaSpellsIt) {
  const auto all = static_cast<cl_device_type>(static_cast<int32_t>(CL_DEVICE_TYPE_ALL));
  cl_device_id device = nullptr;
  EXPECT_EQ(clGetDeviceIDs(session().platform, all, 1, &device, nullptr), CL_SUCCESS);
  EXPECT_EQ(device, session().device);
  EXPECT_EQ(clReleaseContext(clCreateContextFromType(nullptr, all, nullptr, nullptr, nullptr)), CL_SUCCESS);
}

TEST(Device, AnswersEveryCoreQuery) {
  // The gaps in the numbering belong to extensions.
  for (const auto& [first, last] : {std::pair(0x1000, 0x105E), std::pair(0x1060, 0x1069), std::pair(0x106F, 0x1072)}) {
    for (int name = first; name <= last; ++name) {
      size_t size = 0;
      EXPECT_EQ(clGetDeviceInfo(session().device, name, 0, nullptr, &size), CL_SUCCESS) << std::hex << name;
    }
  }
}

TEST(Device, QueriesKeepToTheSizeProtocol) {
  std::array<char, 4> small{'?', '?', '?', '?'};
  EXPECT_EQ(clGetDeviceInfo(session().device, CL_DEVICE_PROFILE, 2, small.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_THAT(small, testing::Each('?'));
  EXPECT_EQ(clGetDeviceInfo(session().device, 0, 4, small.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(session().device, CL_DEVICE_PROFILE, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST(Device, TimersShareOneClock) {
  cl_ulong before = 0;
  cl_ulong device = 0;
  cl_ulong host = 0;
  check(clGetHostTimer(session().device, &before), "timer");
  check(clGetDeviceAndHostTimer(session().device, &device, &host), "timer");
  EXPECT_GE(host, before);
  EXPECT_EQ(device, host);
  EXPECT_EQ(clGetHostTimer(session().device, nullptr), CL_INVALID_VALUE);
}

TEST(Device, FollowsTheAffinityMask) {
  inFreshProcess([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    unsetenv("PLUMBCL_THREADS");
    EXPECT_EQ(unitsOf(session().device), 1);
  });
}

TEST(Settings, ToleratePaddingAndNameWhatTheyRefuse) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", " 5\r\n", 1);
    setenv("PLUMBCL_LOG", "loud", 1);
    testing::internal::CaptureStderr();
    const cl_uint units = unitsOf(session().device);
    clGetHostTimer(session().device, nullptr);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "plumbcl: ignoring PLUMBCL_LOG=loud: expected error or info\n");
    EXPECT_EQ(units, 5);
  });
}

TEST(Settings, DevicesAreCpuOrUnknown) {
  const auto expect = [](const char* value, const char* complaint) {
    inFreshProcess([&] {
      setenv("PLUMBCL_DEVICES", value, 1);
      testing::internal::CaptureStderr();
      const auto type = info<cl_device_type>(clGetDeviceInfo, session().device, CL_DEVICE_TYPE);
      EXPECT_EQ(testing::internal::GetCapturedStderr(), complaint);
      EXPECT_TRUE(type & CL_DEVICE_TYPE_CPU);
    });
  };
  expect("cpu", "");
  expect(" CPU, cpu\r\n", "");
  expect("cpu,gpu", "plumbcl: ignoring PLUMBCL_DEVICES=cpu,gpu: expected cpu or debug; there is no device 'gpu'\n");
}

TEST(Settings, LogSaysWhyACallFailed) {
  inFreshProcess([] {
    setenv("PLUMBCL_LOG", "error", 1);
    testing::internal::CaptureStderr();
    clSVMAlloc(session().context, 0, 0, 0);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                HasSubstr("plumbcl: clSVMAlloc: CL_INVALID_BUFFER_SIZE: size is 0"));
  });
}

TEST(SubDevices, DivideTheComputeUnits) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", "7", 1);
    cl_device_id root = session().device;
    EXPECT_THAT(unitsOf(split(root, {CL_DEVICE_PARTITION_EQUALLY, 3, 0})), ElementsAre(3, 3));
    const auto parts = split(root, {CL_DEVICE_PARTITION_BY_COUNTS, 4, 1, 0, 0});
    EXPECT_THAT(unitsOf(parts), ElementsAre(4, 1));
    EXPECT_THAT(
        (info<std::array<cl_device_partition_property, 5>>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE)),
        ElementsAre(CL_DEVICE_PARTITION_BY_COUNTS, 4, 1, 0, 0));
    cl_device_id half = split(parts[0], {CL_DEVICE_PARTITION_EQUALLY, 2, 0}).at(1);
    EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, half, CL_DEVICE_PARENT_DEVICE), parts[0]);
    EXPECT_EQ(clReleaseDevice(half), CL_SUCCESS);
    EXPECT_EQ(clReleaseDevice(half), CL_INVALID_DEVICE);

    const auto refusal = [&](const Partition& how) {
      return clCreateSubDevices(root, how.data(), 0, nullptr, nullptr);
    };
    EXPECT_EQ(refusal({CL_DEVICE_PARTITION_EQUALLY, 0, 0}), CL_INVALID_VALUE);
    EXPECT_EQ(refusal({CL_DEVICE_PARTITION_EQUALLY, 7, 0}), CL_DEVICE_PARTITION_FAILED);
    EXPECT_EQ(refusal({CL_DEVICE_PARTITION_EQUALLY, 8, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
    EXPECT_EQ(refusal({CL_DEVICE_PARTITION_BY_COUNTS, 4, 4, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
    EXPECT_EQ(refusal({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
    EXPECT_EQ(refusal({1, 0}), CL_INVALID_VALUE);
  });
}

TEST(SubDevices, FollowASimulatedTopologyAndKeepToIt) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) GTEST_SKIP() << "needs CPUs 0 and 1";
  inFreshProcess([] {
    cpu_set_t two{};
    CPU_SET(0, &two);
    CPU_SET(1, &two);
    ASSERT_EQ(sched_setaffinity(0, sizeof two, &two), 0);
    setenv("PLUMBCL_THREADS", "2", 1);
    setenv("HWLOC_SYNTHETIC", "numa:1 l3:2 l2:1 pu:1", 1);
    const Session& s = session();
    EXPECT_EQ(info<cl_device_affinity_domain>(clGetDeviceInfo, s.device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
              CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE | CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE |
                  CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    const auto parts =
        split(s.device, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, 0});
    ASSERT_THAT(unitsOf(parts), ElementsAre(1, 1));
    for (int cpu : {0, 1}) {
      EXPECT_THAT(
          (info<std::array<cl_device_partition_property, 3>>(clGetDeviceInfo, parts[cpu], CL_DEVICE_PARTITION_TYPE)),
          ElementsAre(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, 0));
      const OwnedQueue queue(create(clCreateCommandQueue, s.context.get(), parts[cpu], 0));
      const std::function<void()> look = [&] { sched_getaffinity(0, sizeof two, &two); };
      check(waitFor(enqueueCall(queue, look)), "wait");
      EXPECT_TRUE(CPU_COUNT(&two) == 1 && CPU_ISSET(cpu, &two));
    }
  });
}

TEST(Context, OfSeveralDevicesSharesBuffersAndEvents) {
  inFreshProcess([] {
    setenv("PLUMBCL_THREADS", "2", 1);
    const auto parts = split(session().device, {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
    const std::array listed{parts[0], parts[1], parts[0]};
    const OwnedContext context(create(clCreateContext, nullptr, 3, listed.data(), nullptr, nullptr));
    EXPECT_THAT((info<std::array<cl_device_id, 2>>(clGetContextInfo, context, CL_CONTEXT_DEVICES)),
                testing::ElementsAreArray(parts));
    EXPECT_EQ(errorOf(clCreateCommandQueue, context.get(), session().device, 0), CL_INVALID_DEVICE);

    const OwnedQueue first(create(clCreateCommandQueue, context.get(), parts[0], 0));
    const OwnedQueue second(create(clCreateCommandQueue, context.get(), parts[1], 0));
    const OwnedMemory buffer = newBuffer(context, 1 << 20);
    cl_mem handle = buffer;
    cl_event filled = nullptr;
    check(clEnqueueFillBuffer(first, buffer, "x", 1, 0, 1 << 20, 0, nullptr, &filled), "fill");
    check(clEnqueueMigrateMemObjects(second, 1, &handle, 0, 1, &filled, nullptr), "migrate");
    char last = 0;
    check(clEnqueueReadBuffer(second, buffer, CL_TRUE, (1 << 20) - 1, 1, &last, 0, nullptr, nullptr), "read");
    EXPECT_EQ(last, 'x');
    EXPECT_EQ(clEnqueueMigrateMemObjects(second, 1, &handle, 1 << 9, 0, nullptr, nullptr), CL_INVALID_VALUE);
    clReleaseEvent(filled);
  });
}

TEST(Context, ChecksAndReturnsItsProperties) {
  const auto platform = reinterpret_cast<cl_context_properties>(session().platform);
  const auto refusal = [](std::vector<cl_context_properties> list, cl_device_type type, void* user_data = nullptr) {
    return errorOf(clCreateContextFromType, list.data(), type, nullptr, user_data);
  };
  EXPECT_EQ(refusal({CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0}, CL_DEVICE_TYPE_CPU),
            CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal({CL_CONTEXT_PLATFORM, platform, 1, 1, 0}, CL_DEVICE_TYPE_CPU), CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal({CL_CONTEXT_PLATFORM, platform, 0}, CL_DEVICE_TYPE_GPU), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(refusal({CL_CONTEXT_PLATFORM, platform, 0}, CL_DEVICE_TYPE_CPU, session().device), CL_INVALID_VALUE);

  const std::array<cl_context_properties, 3> list{CL_CONTEXT_PLATFORM, platform, 0};
  const OwnedContext context(create(clCreateContextFromType, list.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr));
  EXPECT_EQ((info<std::array<cl_context_properties, 3>>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES)), list);
}

}  // namespace
}  // namespace plumbcl::test
