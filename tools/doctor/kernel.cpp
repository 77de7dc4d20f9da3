// The checks that use the driver as a program would.
#include <CL/cl.h>
#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "tools/command/driver.h"
#include "tools/doctor/checks.h"

namespace plumbcl::tools {
namespace {

constexpr size_t kGroupSize = 64;
constexpr size_t kItems = 16 * kGroupSize;
constexpr const char* kReverseAndSquare = R"(
  kernel void doctor(global int* values) {
    local int shared[64];
    shared[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int mirrored = shared[63 - get_local_id(0)];
    values[get_global_id(0)] = mirrored * mirrored;
  })";

void require(cl_int code, const char* step) {
  if (code != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with {}\n{}", step, code, errorOutput()));
}

cl_kernel buildKernel(cl_context context, cl_device_id device) {
  const char* source = kReverseAndSquare;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS) {
    return clCreateKernel(program, "doctor", nullptr);
  }
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw std::runtime_error(fmt::format("the build failed:\n{}", log.c_str()));
}

// Nothing is released, since the process ends with the check.
void runKernel() {
  cl_device_id device = ownDevice();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_kernel kernel = buildKernel(context, device);

  std::vector<cl_int> values(kItems);
  std::iota(values.begin(), values.end(), 0);
  const size_t bytes = kItems * sizeof(cl_int);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "setting the argument");
  cl_event launch = nullptr;
  require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &kGroupSize, 0, nullptr, &launch), "the launch");
  require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 1, &launch, nullptr), "the kernel");

  for (size_t i = 0; i < kItems; ++i) {
    const auto mirrored = static_cast<cl_int>(i ^ (kGroupSize - 1));
    if (values[i] != mirrored * mirrored) throw std::runtime_error(fmt::format("work-item {} gave a wrong result", i));
  }
}

}  // namespace

// An old loader lists the other platforms too.
cl_device_id ownDevice() {
  selectOwnDriver();
  cl_uint count = 0;
  require(clGetPlatformIDs(0, nullptr, &count), "listing the platforms");
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (!clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelReportPLUMBCL")) continue;
    cl_device_id device = nullptr;
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "listing the devices");
    return device;
  }
  throw std::runtime_error("the loader does not list PlumbCL");
}

Diagnosis checkSettings() {
  cl_uint units = 0;
  require(clGetDeviceInfo(ownDevice(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr), "a device query");
  if (const std::string complaints = errorOutput(); complaints.find("PLUMBCL_") != std::string::npos) {
    return {Health::Impaired, complaints, "Correct or unset the variable."};
  }
  return {Health::Fine, fmt::format("kernels run on {} {}", units, units == 1 ? "thread" : "threads")};
}

Diagnosis checkKernel() {
  // A cache hit would leave the helper untried.
  setenv("PLUMBCL_CACHE_DIR", "/dev/null", /*overwrite=*/1);
  setenv("PLUMBCL_LOG", "error", /*overwrite=*/1);
  const auto start = std::chrono::steady_clock::now();
  try {
    runKernel();
  } catch (const std::runtime_error& error) {
    return {Health::Broken, error.what(),
            "Try without PLUMBCL_OPTIONS and the other PLUMBCL_ variables. In a sandbox, the driver must be allowed\n"
            "to start a process, to use /proc and /dev/null, and to run code from memory (memfd_create)."};
  }
  const auto time = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  return {Health::Fine, fmt::format("compiled and gave the right answer in {} ms", time.count())};
}

}  // namespace plumbcl::tools
