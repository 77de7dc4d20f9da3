// Runs like_sycl.cl, from the module that its argument names, on unified shared memory as DPC++'s runtime would.
#include <CL/cl_ext.h>

#include <fstream>
#include <iterator>
#include <string>

#define EXTENSION(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))

int main(int /*count*/, char** words) {
  constexpr size_t kItems = 256;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);

  std::ifstream file(words[1], std::ios::binary);
  const std::string module(std::istreambuf_iterator<char>(file), {});
  cl_program program = clCreateProgramWithIL(context, module.data(), module.size(), nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = nullptr;
  clCreateKernelsInProgram(program, 1, &kernel, nullptr);

  void* const captures[] = {EXTENSION(clHostMemAllocINTEL)(context, nullptr, 4 * kItems, 0, nullptr),
                            EXTENSION(clSharedMemAllocINTEL)(context, device, nullptr, 4 * kItems, 0, nullptr),
                            EXTENSION(clDeviceMemAllocINTEL)(context, device, nullptr, 16 * kItems, 0, nullptr)};
  for (size_t i = 0; i < kItems; ++i) static_cast<float*>(captures[0])[i] = 0.01F * i;
  const cl_bool yes = CL_TRUE;
  clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes);
  clSetKernelArg(kernel, 0, sizeof captures, captures);
  const cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr);
  return status != CL_SUCCESS || clFinish(queue) != CL_SUCCESS;
}
