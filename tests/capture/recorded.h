// Runs a piece of a test in a child process under the capture layer, and reads what that recorded. A loader looks for
// layers only once, so the tests' own process must never call OpenCL.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <gmock/gmock.h>

#include <functional>
#include <numeric>

#include "tests/support/kernel.h"
#include "tests/support/system.h"
#include "tools/capture/reader.h"

namespace plumbcl::test {

class Recorded {
 public:
  // The child's failed expectations, and any other status than `status`, fail the test.
  explicit Recorded(const std::function<void()>& program, const capture::Selection& selection = {}, int status = 0);

  template <typename T = int>
  std::vector<T> read(const capture::Contents& contents) const {
    std::vector<T> values(contents.size / sizeof(T));
    reader->read(contents, values.data());
    return values;
  }
  std::vector<int> before(size_t launch, size_t memory = 0) const {
    return read(launches.at(launch).memories.at(memory).before);
  }
  std::vector<int> after(size_t launch, size_t memory = 0) const {
    return read(launches.at(launch).memories.at(memory).after);
  }

  TemporaryFolder folder;
  std::string path = folder.path() + "/capture";
  std::optional<capture::Reader> reader;
  std::vector<capture::Launch> launches;
};

inline constexpr const char* kAdd = "kernel void k(global int* a, int n) { a[get_global_id(0)] += n; }";

inline std::vector<int> counting(size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline OwnedMemory makeBuffer(cl_mem_flags flags, size_t bytes, void* host = nullptr) {
  return OwnedMemory(clCreateBuffer(session().context, flags, bytes, host, nullptr));
}

inline OwnedMemory subBuffer(cl_mem parent, size_t offset, size_t size) {
  const cl_buffer_region region{offset, size};
  return OwnedMemory(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
}

// Sets the arguments and enqueues, without waiting.
template <typename... Arguments>
void launch(const Kernel& kernel, const Shape& shape, const Arguments&... arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (kernel.set(index++, arguments), ...);
  check(kernel.enqueue(shape), "clEnqueueNDRangeKernel");
}

}  // namespace plumbcl::test
