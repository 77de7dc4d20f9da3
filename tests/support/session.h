// Owning handles, and a context with a queue on the driver under test. Everything in tests/support reports a failure
// by throwing, which fails the test with the message.
#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace plumbcl::test {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

// Throws Error unless `code` is CL_SUCCESS. The message has the reason that the driver last gave to a Session.
void check(cl_int code, std::string_view what);

template <typename Handle, cl_int (*Release)(Handle)>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) Release(handle_);
  }

  Handle get() const { return handle_; }
  operator Handle() const { return handle_; }
  // For a call that returns the handle through a pointer.
  Handle* receive() {
    *this = Owned();
    return &handle_;
  }

 private:
  Handle handle_ = nullptr;
};

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;

// The first device of the first platform.
struct Session {
  explicit Session(cl_command_queue_properties properties = 0);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  OwnedContext context;
  OwnedQueue queue;
};

// The one that all other helpers use, with an in-order queue.
const Session& session();

// What the driver last told any Session's context callback.
std::string lastReason();

// info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS)
template <typename T, typename Query, typename... Arguments>
T info(Query query, Arguments&&... arguments) {
  T value{};
  size_t size = 0;
  check(query(arguments..., sizeof value, &value, &size), "query");
  if (size != sizeof value) throw Error(CL_INVALID_VALUE, "the query answered with another size");
  return value;
}

// infoText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)
template <typename Query, typename... Arguments>
std::string infoText(Query query, Arguments&&... arguments) {
  size_t size = 0;
  check(query(arguments..., 0, nullptr, &size), "query");
  std::string text(size, '?');
  check(query(arguments..., size, text.data(), nullptr), "query");
  if (!text.ends_with('\0')) throw Error(CL_INVALID_VALUE, "the query's text does not end with a NUL");
  text.pop_back();
  return text;
}

// Whether PLUMBCL_TEST_FULL asks for the long sweeps.
bool fullRun();

}  // namespace plumbcl::test
