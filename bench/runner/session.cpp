#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "bench/runner/session.h"

#include <stdexcept>

#include "bench/runner/spirv.h"

namespace plumbcl::bench {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + (" returned " + std::to_string(status)));
}

cl_platform_id onlyPlatform() {
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (clGetPlatformIDs(1, &platform, &count) != CL_SUCCESS) count = 0;
  if (count != 1) throw std::runtime_error("the loader found " + std::to_string(count) + " platforms, not one");
  return platform;
}

Session::Session() {
  check(clGetDeviceIDs(onlyPlatform(), CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
  cl_int status = CL_SUCCESS;
  context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  // Oclgrind has only the old call.
  queue_ = clCreateCommandQueue(context_, device_, 0, &status);
  check(status, "clCreateCommandQueue");
}

cl_kernel Session::build(const std::string& source, const std::string& name, bool as_spirv) const {
  const std::string module = as_spirv ? compileToSpirv(source) : "";
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = as_spirv ? clCreateProgramWithIL(context_, module.data(), module.size(), &status)
                                : clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
  check(status, "creating the program");
  if (clBuildProgram(program, 1, &device_, "", nullptr, nullptr) != CL_SUCCESS) {
    size_t size = 0;
    check(clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size), "clGetProgramBuildInfo");
    std::string log(size, '\0');
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw std::runtime_error("the build failed: " + log);
  }
  cl_kernel kernel = clCreateKernel(program, name.c_str(), &status);
  check(status, "clCreateKernel");
  return kernel;
}

cl_mem Session::createBuffer(size_t bytes) const {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

void Session::write(cl_mem buffer, size_t bytes, const void* from) const {
  check(clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, bytes, from, 0, nullptr, nullptr), "clEnqueueWriteBuffer");
}

void Session::read(cl_mem buffer, size_t bytes, void* to) const {
  check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr), "clEnqueueReadBuffer");
}

cl_mem Session::createRgbaImage(cl_channel_type type, const Region& size) const {
  const cl_image_format format{CL_RGBA, type};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, size[0], size[1]};
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context_, CL_MEM_READ_WRITE, &format, &description, nullptr, &status);
  check(status, "clCreateImage");
  return image;
}

void Session::write(cl_mem image, const Region& size, const void* from) const {
  check(clEnqueueWriteImage(queue_, image, CL_TRUE, Region{}.data(), size.data(), 0, 0, from, 0, nullptr, nullptr),
        "clEnqueueWriteImage");
}

void Session::read(cl_mem image, const Region& size, void* to) const {
  check(clEnqueueReadImage(queue_, image, CL_TRUE, Region{}.data(), size.data(), 0, 0, to, 0, nullptr, nullptr),
        "clEnqueueReadImage");
}

void Session::enqueue(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local) const {
  check(clEnqueueNDRangeKernel(queue_, kernel, dimensions, nullptr, global, local, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

void Session::finish() const { check(clFinish(queue_), "clFinish"); }

}  // namespace plumbcl::bench
