// Programs in a context of several devices.

#include <array>

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

class TwoDevices : public testing::Test {
 protected:
  void SetUp() override {
    if (info<cl_uint>(clGetDeviceInfo, session().device, CL_DEVICE_MAX_COMPUTE_UNITS) < 2) {
      GTEST_SKIP() << "the device cannot be partitioned";
    }
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    check(clCreateSubDevices(session().device, halves, 2, devices_.data(), nullptr), "partitioning");
    context_ = OwnedContext(clCreateContext(nullptr, 2, devices_.data(), nullptr, nullptr, nullptr));
  }

  void TearDown() override {
    for (cl_device_id device : devices_) {
      if (device != nullptr) clReleaseDevice(device);
    }
  }

  OwnedProgram create(const std::string& source) const {
    const char* text = source.c_str();
    return OwnedProgram(clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr));
  }

  cl_int buildFor(cl_program program, size_t device, const char* options) const {
    return clBuildProgram(program, 1, &devices_[device], options, nullptr, nullptr);
  }

  // What the kernel stores, or the error of launching it.
  cl_int runOn(size_t device, const Kernel& kernel) const {
    const auto context = info<cl_context>(clGetKernelInfo, kernel.get(), CL_KERNEL_CONTEXT);
    const OwnedQueue queue(clCreateCommandQueueWithProperties(context, devices_[device], nullptr, nullptr));
    cl_int result = 0;
    const size_t one = 1;
    clSetKernelArgSVMPointer(kernel.get(), 0, &result);
    const cl_int code = clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr);
    clFinish(queue);
    return code == CL_SUCCESS ? result : code;
  }

  std::array<cl_device_id, 2> devices_{};
  OwnedContext context_;
};

TEST_F(TwoDevices, HaveBuildsOfTheirOwn) {
  const OwnedProgram program = create(storing("VALUE"));
  ASSERT_EQ(buildFor(program, 1, "-DVALUE=2"), CL_SUCCESS);
  EXPECT_EQ(runOn(0, Kernel(program, "k")), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_THAT((info<std::array<size_t, 2>>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES)),
              ElementsAre(0, Not(0)));

  ASSERT_EQ(buildFor(program, 0, "-DVALUE=1"), CL_SUCCESS);
  const Kernel kernel(program, "k");
  EXPECT_EQ(runOn(0, kernel), 1);
  EXPECT_EQ(runOn(1, kernel), 2);
  EXPECT_EQ(clGetKernelWorkGroupInfo(kernel.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE, 0, nullptr, nullptr),
            CL_INVALID_DEVICE);
}

TEST_F(TwoDevices, MustAgreeOnAKernelsArguments) {
  const OwnedProgram program = create("kernel void k(TYPE x) {} kernel void same() {}");
  buildFor(program, 0, "-DTYPE=int");
  buildFor(program, 1, "-DTYPE=long");
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(clCreateKernel(program, "k", &code), nullptr);
  EXPECT_EQ(code, CL_INVALID_KERNEL_DEFINITION);
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(program, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1u);
}

TEST_F(TwoDevices, HaveProgramVariablesOfTheirOwn) {
  const OwnedProgram program = create("global int count = 10;" + storing("++count"));
  ASSERT_EQ(build(program, "-cl-std=CL3.0"), CL_SUCCESS);
  const Kernel kernel(program, "k");
  EXPECT_EQ(runOn(0, kernel), 11);
  EXPECT_EQ(runOn(0, kernel), 12);
  EXPECT_EQ(runOn(1, kernel), 11);
}

TEST_F(TwoDevices, RunWhatWasBuiltForTheirParent) { EXPECT_EQ(runOn(1, Program(storing("3")).kernel()), 3); }

}  // namespace
}  // namespace plumbcl::test
