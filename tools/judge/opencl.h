// The little that replaying needs around OpenCL's C interface. A worker ends without releasing anything that lasts as
// long as it does.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <optional>
#include <string>

#include "icd/cl_plumbcl_tools.h"

namespace plumbcl::judge {

// Throws std::runtime_error, with the driver's reason if it gave one.
void check(cl_int code, const char* call);

// Calls a function whose last parameter receives the error.
template <typename Create, typename... Arguments>
auto made(const char* call, Create create, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto object = create(arguments..., &code);
  check(code, call);
  return object;
}

// Nothing if the query fails.
template <typename Query, typename... Arguments>
std::optional<std::string> textFrom(Query query, Arguments... arguments) {
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return std::nullopt;
  std::string text(size, '\0');
  if (query(arguments..., size, text.data(), nullptr) != CL_SUCCESS) return std::nullopt;
  return text.c_str();
}

// Zero if the query fails.
template <typename Value, typename Query, typename... Arguments>
Value valueFrom(Query query, Arguments... arguments) {
  Value value{};
  query(arguments..., sizeof value, &value, nullptr);
  return value;
}

// One of PlumbCL's, `cpu` or `debug`, or else any that the environment offers, by a part of its name or its platform's.
struct DeviceChoice {
  std::string name;
  bool is_own = true;
};

struct Session {
  // Changes this process's environment, so it must make the first OpenCL call.
  explicit Session(const DeviceChoice& choice);

  // Null if the platform lacks it.
  template <typename Function>
  Function extension(const char* name) const {
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  bool is_own;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

}  // namespace plumbcl::judge
