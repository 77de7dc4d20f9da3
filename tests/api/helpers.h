// Shorthands for the tests of the API. Most use native kernels where they need a command.
#pragma once

#include <functional>
#include <vector>

#include "tests/support/session.h"

namespace plumbcl::test {

using Events = std::vector<cl_event>;

// Calls a function whose last parameter is errcode_ret. create() throws on failure; errorOf() expects it.
template <typename Function, typename... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int code = CL_INVALID_VALUE;
  const auto result = function(arguments..., &code);
  check(code, "creating");
  return result;
}

template <typename Function, typename... Arguments>
cl_int errorOf(Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  return function(arguments..., &code) == nullptr ? code : CL_SUCCESS;
}

OwnedMemory newBuffer(cl_context context, size_t size, cl_mem_flags flags = 0, void* host_pointer = nullptr);
OwnedMemory newSubBuffer(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0);
OwnedEvent newUserEvent(cl_context context);
OwnedEvent enqueueMarker(cl_command_queue queue, const Events& waits = {});
// The function must outlive the command.
OwnedEvent enqueueCall(cl_command_queue queue, const std::function<void()>& function, const Events& waits = {});
OwnedEvent enqueueCall(cl_command_queue queue, std::function<void()>&& function, const Events& waits = {}) = delete;

cl_int statusOf(cl_event event);
cl_int waitFor(cl_event event);

// Runs `body` in a new process, where the driver is not yet loaded, and expects it to finish without a failure.
void inFreshProcess(const std::function<void()>& body);

}  // namespace plumbcl::test
