#include "tests/support/kernel.h"

#include <functional>
#include <numeric>

namespace plumbcl::test {
namespace {

Report withoutFallback(Report report) {
  if (report.fell_back) {
    throw Error(CL_OUT_OF_RESOURCES, "fell back to the reference executor: " + report.fallback_reason);
  }
  return report;
}

}  // namespace

size_t Sizes::product() const { return std::accumulate(begin(), end(), size_t{1}, std::multiplies()); }

Kernel::Kernel(cl_program program, const std::string& name) {
  cl_int code = CL_SUCCESS;
  kernel_ = OwnedKernel(clCreateKernel(program, name.c_str(), &code));
  check(code, "clCreateKernel");
}

cl_int Kernel::enqueue(const Shape& shape, cl_event* event) const {
  return clEnqueueNDRangeKernel(session().queue, kernel_, shape.global.size(), shape.offset.dataOrNull(),
                                shape.global.dataOrNull(), shape.local.dataOrNull(), 0, nullptr, event);
}

Report Kernel::report(const Sizes& local) const { return withoutFallback(kernelReport(kernel_, local)); }

Report Kernel::launchAndWait(const Shape& shape) const {
  OwnedEvent event;
  check(enqueue(shape, event.receive()), "clEnqueueNDRangeKernel");
  const cl_event handle = event;
  check(clWaitForEvents(1, &handle), "waiting for the launch");
  return withoutFallback(lastLaunchReport(kernel_));
}

OwnedProgram createProgram(std::string_view source) {
  const char* text = source.empty() ? "" : source.data();
  const size_t length = source.size();
  cl_int code = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithSource(session().context, 1, &text, &length, &code));
  check(code, "clCreateProgramWithSource");
  return program;
}

std::string buildLog(cl_program program) {
  return infoText(clGetProgramBuildInfo, program, session().device, CL_PROGRAM_BUILD_LOG);
}

Program::Program(std::string_view source, const std::string& options) : program_(createProgram(source)) {
  const cl_int code = clBuildProgram(program_, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) throw Error(code, "clBuildProgram gave " + std::to_string(code) + ":\n" + log());
}

std::string Program::log() const { return buildLog(program_); }

std::string buildFailure(std::string_view source, const std::string& options) {
  const OwnedProgram program = createProgram(source);
  const cl_int code = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_BUILD_PROGRAM_FAILURE) {
    throw Error(code, "a build that should fail gave " + std::to_string(code) + ":\n" + buildLog(program));
  }
  return buildLog(program);
}

}  // namespace plumbcl::test
