#include "tools/judge/opencl.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "tools/command/driver.h"

namespace plumbcl::judge {
namespace {

std::string last_reason;

void CL_CALLBACK keepReason(const char* reason, const void* /*data*/, size_t /*size*/, void* /*user*/) {
  last_reason = reason;
}

// Whatever made the vendor what it is must not touch the reference. The driver is opened by its path, since some
// loaders cannot be told which one to load.
cl_platform_id ownPlatform(const std::string& device) {
  for (const char* name : {"OPENCL_LAYERS", "PLUMBCL_OPTIONS", "PLUMBCL_GPUS"}) unsetenv(name);
  setenv("PLUMBCL_DEVICES", device.c_str(), /*overwrite=*/1);
  tools::selectOwnDriver();
  void* driver = dlopen(tools::privateFile(tools::kDriverName).c_str(), RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error(dlerror());
  cl_platform_id platform = nullptr;
  check(reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(driver, "clIcdGetPlatformIDsKHR"))(1, &platform, nullptr),
        "clIcdGetPlatformIDsKHR");
  return platform;
}

template <typename Handle, typename List, typename... Arguments>
std::vector<Handle> listFrom(List list, Arguments... arguments) {
  cl_uint count = 0;
  if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Handle> handles(count);
  list(arguments..., count, handles.data(), nullptr);
  return handles;
}

std::pair<cl_platform_id, cl_device_id> deviceNamed(const std::string& part) {
  std::string names;
  for (cl_platform_id platform : listFrom<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id device : listFrom<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      const std::string name = fmt::format("{} ({})", textFrom(clGetDeviceInfo, device, CL_DEVICE_NAME).value_or(""),
                                           textFrom(clGetPlatformInfo, platform, CL_PLATFORM_NAME).value_or(""));
      if (strcasestr(name.c_str(), part.c_str()) != nullptr) return {platform, device};
      names += ", " + name;
    }
  }
  throw std::runtime_error(fmt::format("no device is named like '{}'; there are cpu, debug{}", part, names));
}

}  // namespace

void check(cl_int code, const char* call) {
  if (code == CL_SUCCESS) return;
  throw std::runtime_error(last_reason.empty() ? fmt::format("{} failed with {}", call, code) : last_reason);
}

Session::Session(const DeviceChoice& choice) : is_own(choice.is_own) {
  if (is_own) {
    platform = ownPlatform(choice.name);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  } else {
    std::tie(platform, device) = deviceNamed(choice.name);
  }
  context = made("clCreateContext", clCreateContext, nullptr, 1, &device, keepReason, nullptr);
  queue = made("clCreateCommandQueue", clCreateCommandQueue, context, device, 0);
}

}  // namespace plumbcl::judge
