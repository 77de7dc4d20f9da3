#include "tests/api/helpers.h"

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace plumbcl::test {
namespace {

const cl_event* dataOrNull(const Events& events) { return events.empty() ? nullptr : events.data(); }

// Only its standard error comes back from a death test's child.
[[noreturn]] void runAndExit(const std::function<void()>& body) {
  alarm(fullRun() ? 3000 : 300);
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(
        testing::ScopedFakeTestPartResultReporter::INTERCEPT_ALL_THREADS, &failures);
    body();
  }
  for (int i = 0; i < failures.size(); ++i) std::cerr << failures.GetTestPartResult(i);
  std::exit(failures.size() == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace

OwnedMemory newBuffer(cl_context context, size_t size, cl_mem_flags flags, void* host_pointer) {
  return OwnedMemory(create(clCreateBuffer, context, flags, size, host_pointer));
}

OwnedMemory newSubBuffer(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags) {
  const cl_buffer_region region{origin, size};
  return OwnedMemory(create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

OwnedEvent newUserEvent(cl_context context) { return OwnedEvent(create(clCreateUserEvent, context)); }

OwnedEvent enqueueMarker(cl_command_queue queue, const Events& waits) {
  OwnedEvent event;
  check(clEnqueueMarkerWithWaitList(queue, waits.size(), dataOrNull(waits), event.receive()), "marker");
  return event;
}

OwnedEvent enqueueCall(cl_command_queue queue, const std::function<void()>& function, const Events& waits) {
  const std::function<void()>* address = &function;
  const auto call = [](void* arguments) { (**static_cast<decltype(address)*>(arguments))(); };
  OwnedEvent event;
  check(clEnqueueNativeKernel(queue, call, &address, sizeof address, 0, nullptr, nullptr, waits.size(),
                              dataOrNull(waits), event.receive()),
        "native kernel");
  return event;
}

cl_int statusOf(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

cl_int waitFor(cl_event event) { return clWaitForEvents(1, &event); }

void inFreshProcess(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(runAndExit(body), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

}  // namespace plumbcl::test
