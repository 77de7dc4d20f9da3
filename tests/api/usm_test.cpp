// cl_intel_unified_shared_memory, without kernels.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "tests/api/helpers.h"

#define EXTENSION(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(session().platform, #name))

namespace plumbcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

cl_context context() { return session().context; }
cl_command_queue queue() { return session().queue; }

uint8_t* newShared(size_t size) {
  return static_cast<uint8_t*>(create(EXTENSION(clSharedMemAllocINTEL), context(), nullptr, nullptr, size, 0));
}

template <typename T>
T allocationInfo(const void* pointer, cl_mem_info_intel name) {
  return info<T>(EXTENSION(clGetMemAllocInfoINTEL), context(), pointer, name);
}

void expectAllocation(const void* inside, cl_uint type, void* base, size_t size, cl_device_id device,
                      cl_bitfield flags = 0) {
  EXPECT_EQ(allocationInfo<cl_uint>(inside, CL_MEM_ALLOC_TYPE_INTEL), type);
  EXPECT_EQ(allocationInfo<void*>(inside, CL_MEM_ALLOC_BASE_PTR_INTEL), base);
  EXPECT_EQ(allocationInfo<size_t>(inside, CL_MEM_ALLOC_SIZE_INTEL), size);
  EXPECT_EQ(allocationInfo<cl_device_id>(inside, CL_MEM_ALLOC_DEVICE_INTEL), device);
  EXPECT_EQ(allocationInfo<cl_bitfield>(inside, CL_MEM_ALLOC_FLAGS_INTEL), flags);
}

TEST(Usm, IsListedByThePlatformAndTheDevice) {
  const auto listed = HasSubstr("cl_intel_unified_shared_memory");
  EXPECT_THAT(infoText(clGetPlatformInfo, session().platform, CL_PLATFORM_EXTENSIONS), listed);
  EXPECT_THAT(infoText(clGetDeviceInfo, session().device, CL_DEVICE_EXTENSIONS), listed);
  for (cl_uint name = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL; name <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL;
       ++name) {
    EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, session().device, name), 0xfU);
  }
}

TEST(Usm, DescribesEachKindOfAllocation) {
  const cl_device_id own = session().device;
  const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  void* host = create(EXTENSION(clHostMemAllocINTEL), context(), nullptr, 10, 0);
  void* device = create(EXTENSION(clDeviceMemAllocINTEL), context(), own, nullptr, 20, 4096);
  void* shared = create(EXTENSION(clSharedMemAllocINTEL), context(), own, placed, 30, 0);
  void* svm = clSVMAlloc(context(), 0, 8, 0);
  expectAllocation(static_cast<char*>(host) + 9, CL_MEM_TYPE_HOST_INTEL, host, 10, nullptr);
  expectAllocation(device, CL_MEM_TYPE_DEVICE_INTEL, device, 20, own);
  expectAllocation(shared, CL_MEM_TYPE_SHARED_INTEL, shared, 30, own, placed[1]);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(device) % 4096, 0U);
  for (const void* other : std::initializer_list<const void*>{static_cast<char*>(host) + 10, svm, placed, nullptr}) {
    expectAllocation(other, CL_MEM_TYPE_UNKNOWN_INTEL, nullptr, 0, nullptr);
  }
  for (void* pointer : {host, device, shared}) EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context(), pointer), CL_SUCCESS);
  expectAllocation(host, CL_MEM_TYPE_UNKNOWN_INTEL, nullptr, 0, nullptr);
  clSVMFree(context(), svm);
}

TEST(Usm, RefusesBadAllocations) {
  const auto refusal = [](std::vector<cl_mem_properties_intel> properties, size_t size, cl_uint alignment) {
    properties.push_back(0);
    return errorOf(EXTENSION(clHostMemAllocINTEL), context(), properties.data(), size, alignment);
  };
  EXPECT_EQ(refusal({}, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal({}, SIZE_MAX, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal({}, 1, 3), CL_INVALID_VALUE);
  EXPECT_EQ(refusal({}, 1, 8192), CL_INVALID_VALUE);
  EXPECT_EQ(refusal({1, 0}, 1, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal({CL_MEM_ALLOC_FLAGS_INTEL, 8}, 1, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal({CL_MEM_ALLOC_FLAGS_INTEL, 1, CL_MEM_ALLOC_FLAGS_INTEL, 1}, 1, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(refusal({CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL}, 1, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(errorOf(EXTENSION(clDeviceMemAllocINTEL), context(), nullptr, nullptr, 1, 0), CL_INVALID_DEVICE);
  EXPECT_EQ(errorOf(EXTENSION(clHostMemAllocINTEL), nullptr, nullptr, 1, 0), CL_INVALID_CONTEXT);
}

TEST(Usm, FreeingAWrongPointerIsAnError) {
  const Session other;
  void* svm = clSVMAlloc(context(), 0, 8, 0);
  for (const auto release : {EXTENSION(clMemFreeINTEL), EXTENSION(clMemBlockingFreeINTEL)}) {
    uint8_t* bytes = newShared(16);
    EXPECT_EQ(release(context(), nullptr), CL_SUCCESS);
    EXPECT_EQ(release(context(), bytes + 1), CL_INVALID_VALUE);
    EXPECT_EQ(release(context(), &bytes), CL_INVALID_VALUE);
    EXPECT_EQ(release(context(), svm), CL_INVALID_VALUE);
    EXPECT_EQ(release(other.context, bytes), CL_INVALID_VALUE);
    clSVMFree(context(), bytes);
    EXPECT_EQ(release(context(), bytes), CL_SUCCESS);
    EXPECT_EQ(release(context(), bytes), CL_INVALID_VALUE);
  }
  clSVMFree(context(), svm);
}

TEST(Usm, BlockingFreeWaitsEvenForAReleasedQueue) {
  uint8_t* bytes = newShared(1);
  const OwnedEvent gate = newUserEvent(context());
  std::atomic<bool> ran = false;
  const std::function<void()> use = [&] {
    *bytes = 1;
    ran = true;
  };
  enqueueCall(OwnedQueue(create(clCreateCommandQueueWithProperties, context(), session().device, nullptr)), use,
              {gate});
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  EXPECT_EQ(EXTENSION(clMemBlockingFreeINTEL)(context(), bytes), CL_SUCCESS);
  EXPECT_TRUE(ran);
}

TEST(Usm, FillsCopiesAndTakesHints) {
  uint8_t* bytes = newShared(8);
  const uint8_t pair[] = {1, 2};
  std::array<uint8_t, 8> copy{};
  std::array<OwnedEvent, 5> events;
  check(EXTENSION(clEnqueueMemFillINTEL)(queue(), bytes, pair, 2, 8, 0, nullptr, events[0].receive()), "fill");
  check(EXTENSION(clEnqueueMemsetINTEL)(queue(), bytes + 5, 9, 2, 0, nullptr, events[1].receive()), "set");
  check(EXTENSION(clEnqueueMigrateMemINTEL)(queue(), bytes, 8, 0, 0, nullptr, events[2].receive()), "migrate");
  check(EXTENSION(clEnqueueMemAdviseINTEL)(queue(), bytes, 8, 0, 0, nullptr, events[3].receive()), "advise");
  const auto enqueueCopy = EXTENSION(clEnqueueMemcpyINTEL);
  check(enqueueCopy(queue(), CL_TRUE, copy.data(), bytes, 8, 0, nullptr, events[4].receive()), "copy");
  EXPECT_THAT(copy, ElementsAre(1, 2, 1, 2, 1, 9, 9, 2));
  std::vector<cl_uint> types(events.size());
  std::ranges::transform(events, types.begin(),
                         [](cl_event event) { return info<cl_uint>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE); });
  EXPECT_THAT(types, ElementsAre(CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MIGRATEMEM_INTEL,
                                 CL_COMMAND_MEMADVISE_INTEL, CL_COMMAND_MEMCPY_INTEL));

  EXPECT_EQ(enqueueCopy(queue(), CL_TRUE, bytes + 1, bytes, 4, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(enqueueCopy(queue(), CL_TRUE, bytes + 1, copy.data(), 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clEnqueueMemFillINTEL)(queue(), bytes + 1, pair, 2, 2, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clEnqueueMemAdviseINTEL)(queue(), bytes, 8, 7, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context(), bytes), CL_SUCCESS);
}

}  // namespace
}  // namespace plumbcl::test
