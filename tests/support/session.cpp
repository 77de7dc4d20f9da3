#include "tests/support/session.h"

#include <cstdlib>
#include <mutex>

namespace plumbcl::test {
namespace {

std::mutex reason_mutex;
std::string reason;

void CL_CALLBACK rememberReason(const char* text, const void*, size_t, void*) {
  const std::lock_guard lock(reason_mutex);
  reason = text;
}

}  // namespace

std::string lastReason() {
  const std::lock_guard lock(reason_mutex);
  return reason;
}

void check(cl_int code, std::string_view what) {
  if (code == CL_SUCCESS) return;
  throw Error(code, std::string(what) + " gave " + std::to_string(code) + "; last reason: " + lastReason());
}

Session::Session(cl_command_queue_properties properties) {
  check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  cl_int code = CL_SUCCESS;
  context = OwnedContext(clCreateContext(nullptr, 1, &device, rememberReason, nullptr, &code));
  check(code, "clCreateContext");
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
  queue = OwnedQueue(clCreateCommandQueueWithProperties(context, device, list, &code));
  check(code, "clCreateCommandQueueWithProperties");
}

const Session& session() {
  static const Session shared;
  return shared;
}

bool fullRun() {
  const char* value = std::getenv("PLUMBCL_TEST_FULL");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace plumbcl::test
