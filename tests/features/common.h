// What this suite's files share.
#pragma once

#include <unistd.h>

#include "tests/api/helpers.h"
#include "tests/programs/common.h"

namespace plumbcl::test {

inline const std::string kCl20 = " -cl-std=CL2.0";
inline const std::string kCl31 = " -cl-std=CL3.1";

// For running some of these tests again under other settings.
inline std::string thisProgram() { return "/proc/" + std::to_string(getpid()) + "/exe"; }

template <typename T>
T deviceInfo(cl_device_info name) {
  return info<T>(clGetDeviceInfo, session().device, name);
}

inline OwnedMemory newPipe(cl_uint packet_bytes, cl_uint capacity) {
  return OwnedMemory(create(clCreatePipe, session().context.get(), 0, packet_bytes, capacity, nullptr));
}

inline OwnedQueue newDeviceQueue(cl_command_queue_properties more = CL_QUEUE_ON_DEVICE_DEFAULT, cl_uint bytes = 0) {
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES,
                                      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | more,
                                      bytes != 0 ? CL_QUEUE_SIZE : 0U, bytes, 0};
  return OwnedQueue(create(clCreateCommandQueueWithProperties, session().context.get(), session().device, list));
}

// The first `count` ints that the kernel `k(global int* out)` leaves in a zeroed buffer.
inline std::vector<cl_int> outputOf(const Program& program, size_t count, const Shape& shape = {.global = 1}) {
  const Buffer<cl_int> out(count);
  program.kernel().run(shape, out);
  return out.read();
}

}  // namespace plumbcl::test
