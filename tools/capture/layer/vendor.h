// The layer's own calls, which go to whatever lies below it.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace plumbcl::capture {

inline cl_icd_dispatch next{};

// Costs one launch its verdict. The message becomes Launch::unchecked.
struct Uncheckable : std::runtime_error {
  using runtime_error::runtime_error;
};

// `doing` continues "the vendor failed to".
inline void check(cl_int status, const char* doing) {
  if (status == CL_SUCCESS) return;
  throw Uncheckable(std::string("the vendor failed to ") + doing + " (error " + std::to_string(status) + ")");
}

// These give zero, or nothing, when the query fails. The keys are all that comes before the size.
template <typename Value, typename Query, typename... Keys>
Value info(Query query, Keys... keys) {
  Value value{};
  return query(keys..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Element, typename Query, typename... Keys>
std::vector<Element> infoList(Query query, Keys... keys) {
  size_t size = 0;
  if (query(keys..., 0, nullptr, &size) != CL_SUCCESS || size < sizeof(Element)) return {};
  std::vector<Element> list(size / sizeof(Element));
  if (query(keys..., list.size() * sizeof(Element), list.data(), nullptr) != CL_SUCCESS) list.clear();
  return list;
}

template <typename Query, typename... Keys>
std::string infoText(Query query, Keys... keys) {
  std::vector<char> text = infoList<char>(query, keys...);
  text.push_back('\0');
  return text.data();
}

template <typename Function>
Function extensionFunction(cl_device_id device, const char* name) {
  const auto platform = info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return reinterpret_cast<Function>(next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

struct Release {
  void operator()(cl_command_queue queue) const { next.clReleaseCommandQueue(queue); }
  void operator()(cl_event event) const { next.clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { next.clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { next.clReleaseMemObject(memory); }
  void operator()(cl_program program) const { next.clReleaseProgram(program); }
};

// One reference.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls one of the clCreate functions, whose last parameter this supplies.
template <typename Create, typename... Arguments>
auto create(const char* doing, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto handle = function(arguments..., &status);
  check(status, doing);
  return Owned<decltype(handle)>(handle);
}

// Where a launch runs.
struct Target {
  cl_context context = nullptr;
  cl_device_id device = nullptr;

  // In order, and with none of the program's commands to wait behind.
  Owned<cl_command_queue> ownQueue() const {
    return create("make a queue", next.clCreateCommandQueue, context, device, cl_command_queue_properties{0});
  }
};

}  // namespace plumbcl::capture
