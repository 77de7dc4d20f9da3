// Kernel objects: their queries and their arguments.

#include <array>

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

constexpr const char* kSource = R"(
  kernel __attribute__((reqd_work_group_size(4, 2, 1)))
  void k(global const volatile uint* restrict in, constant float4* table, local short* shared, long count) {
    local int fixed[25];
    fixed[get_local_id(0)] = shared[count];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[0] = fixed[in[0]];
  }
  kernel void add(global int* out, int value) { *out += value; })";

template <typename T>
T groupInfo(const Kernel& kernel, cl_kernel_work_group_info name) {
  return info<T>(clGetKernelWorkGroupInfo, kernel.get(), nullptr, name);
}

TEST(Kernel, IsCreatedByNameOrAllAtOnce) {
  const auto creating = [](cl_program program, const char* name) {
    cl_int code = CL_SUCCESS;
    const OwnedKernel kernel(clCreateKernel(program, name, &code));
    return code;
  };
  const Program program(kSource);
  EXPECT_EQ(creating(createProgram(kSource), "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(creating(program.get(), "absent"), CL_INVALID_KERNEL_NAME);
  EXPECT_EQ(creating(program.get(), nullptr), CL_INVALID_VALUE);

  cl_kernel handles[2] = {};
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(program.get(), 1, handles, nullptr), CL_INVALID_VALUE);
  ASSERT_EQ(clCreateKernelsInProgram(program.get(), 2, handles, &count), CL_SUCCESS);
  const OwnedKernel first(handles[0]);
  const OwnedKernel second(handles[1]);
  EXPECT_EQ(count, 2u);
  EXPECT_EQ(infoText(clGetKernelInfo, second, CL_KERNEL_FUNCTION_NAME), "add");
  EXPECT_EQ(info<cl_program>(clGetKernelInfo, second, CL_KERNEL_PROGRAM), program.get());
  EXPECT_EQ(info<cl_uint>(clGetKernelInfo, second, CL_KERNEL_REFERENCE_COUNT), 1u);
}

TEST(Kernel, DescribesItsArguments) {
  const Kernel kernel = Program(kSource).kernel();
  const auto text = [&](cl_uint index, cl_kernel_arg_info name) {
    return infoText(clGetKernelArgInfo, kernel.get(), index, name);
  };
  const auto space = [&](cl_uint index) {
    return info<cl_uint>(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  };
  EXPECT_EQ(info<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS), 4u);
  EXPECT_EQ(text(0, CL_KERNEL_ARG_NAME), "in");
  EXPECT_EQ(text(1, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_THAT((std::array{space(0), space(1), space(2), space(3)}),
              ElementsAre(CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL,
                          CL_KERNEL_ARG_ADDRESS_PRIVATE));
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            cl_bitfield{CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT});
  EXPECT_EQ(clGetKernelArgInfo(kernel.get(), 4, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), CL_INVALID_ARG_INDEX);
}

TEST(Kernel, DescribesItsGroups) {
  const Kernel kernel = Program(kSource).kernel();
  using Three = std::array<size_t, 3>;
  EXPECT_EQ(infoText(clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(4,2,1)");
  EXPECT_THAT(groupInfo<Three>(kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE), ElementsAre(4, 2, 1));
  EXPECT_EQ(groupInfo<size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE), 8u);
  EXPECT_EQ(groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE), 100u);
  kernel.set(2, Local{50});
  EXPECT_EQ(groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE), 150u);
  EXPECT_THROW(groupInfo<Three>(kernel, CL_KERNEL_GLOBAL_WORK_SIZE), Error);
}

TEST(Kernel, CountsItsSubGroups) {
  const Kernel kernel = Program("kernel __attribute__((intel_reqd_sub_group_size(16))) void k() {}").kernel();
  const auto asking = [&](cl_kernel_sub_group_info name, const std::vector<size_t>& input) {
    return info<size_t>(clGetKernelSubGroupInfo, kernel.get(), nullptr, name, input.size() * sizeof(size_t),
                        input.data());
  };
  EXPECT_EQ(asking(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, {7, 5}), 16u);
  EXPECT_EQ(asking(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {7, 5}), 3u);
  EXPECT_EQ(asking(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {3}), 48u);
  const size_t most = asking(CL_KERNEL_MAX_NUM_SUB_GROUPS, {});
  EXPECT_EQ(most * 16, groupInfo<size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE));
  EXPECT_EQ(asking(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {most + 1}), 0u);
  EXPECT_THROW(asking(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {}), Error);
}

TEST(Kernel, RefusesAWrongArgumentByName) {
  const Kernel kernel = Program(kSource).kernel();
  const cl_long number = 0;
  const cl_command_queue not_a_buffer = session().queue;
  EXPECT_EQ(clSetKernelArg(kernel.get(), 4, 8, &number), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 3, 8, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 3, 4, &number), CL_INVALID_ARG_SIZE);
  EXPECT_THAT(lastReason(), HasSubstr("(long count) of kernel k takes 8 bytes, not 4"));
  EXPECT_EQ(clSetKernelArg(kernel.get(), 2, 8, &number), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 0, 4, &number), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 0, 8, &not_a_buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel.get(), 3, &number), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(kernel.enqueue({.global = {4, 2}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_THAT(lastReason(), HasSubstr(" in) of kernel k has not been set"));
}

TEST(Kernel, DoesNotKeepItsBuffersAlive) {
  const Kernel kernel = Program(kSource).kernel("add");
  kernel.set(1, 1);
  {
    const Buffer<cl_int> out(1);
    kernel.set(0, out);
    EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, out.get(), CL_MEM_REFERENCE_COUNT), 1u);
  }
  EXPECT_EQ(kernel.enqueue({.global = 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(lastReason(), HasSubstr("released"));
}

TEST(Kernel, GivesEachLaunchAndEachCloneItsOwnArguments) {
  const Kernel kernel = Program(kSource).kernel("add");
  const Buffer<cl_int> out(1);
  kernel.set(0, out);
  kernel.set(1, 1000);
  const OwnedKernel clone(clCloneKernel(kernel.get(), nullptr));
  for (const cl_int value : {1, 10, 100}) {
    kernel.set(1, value);
    check(kernel.enqueue({.global = 1}), "launch");
  }
  const size_t one = 1;
  check(clEnqueueNDRangeKernel(session().queue, clone, 1, nullptr, &one, &one, 0, nullptr, nullptr), "launch");
  EXPECT_THAT(out.read(), ElementsAre(1111));
}

using Arguments = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Arguments);

TEST_P(Arguments, OfEveryKindArrive) {
  const Program program(R"(
    typedef struct { char c; double d; short s[3]; } Mixed;
    kernel void k(global double* out, char a, ushort b, int c, long d, float e, double f, char3 g, long16 h, Mixed i,
                  global int* null, local char* small, local long16* aligned, uchar j, float2 l) {
      *small = 1;
      *aligned = 2;
      const double all[] = {a, b, c, d, e, f, g.z, h.sf, i.c, i.d, i.s[2], null == 0, *small, aligned->s0,
                            (size_t)aligned % 128, j, l.y};
      for (int n = 0; n < 17; ++n) out[n] = all[n];
    })",
                        GetParam());
  const struct {
    cl_char c;
    cl_double d;
    cl_short s[3];
  } mixed{-9, 10.5, {0, 0, 11}};
  cl_long16 longs{};
  longs.s[15] = 8;
  const Buffer<cl_double> out(17);
  program.kernel().run({.global = 1}, out, cl_char{-1}, cl_ushort{65535}, -3, cl_long{1} << 40, 5.5f, 6.25,
                       cl_char3{{0, 0, -7}}, longs, mixed, cl_mem{}, Local{1}, Local{128}, cl_uchar{200},
                       cl_float2{{0, 13}});
  EXPECT_THAT(out.read(), ElementsAre(-1, 65535, -3, 0x1p40, 5.5, 6.25, -7, 8, -9, 10.5, 11, 1, 1, 2, 0, 200, 13));
}

TEST_P(Arguments, MayFillTheLimit) {
  std::string parameters;
  std::string sum = "big.values[799]";
  for (int n = 0; n < 200; ++n) {
    parameters += ", int a" + std::to_string(n);
    sum += " + a" + std::to_string(n);
  }
  const Kernel kernel = Program(
                            "typedef struct { int values[800]; } Big;"
                            "kernel void k(global int* out, Big big" +
                                parameters + ") { *out = " + sum + "; }",
                            GetParam())
                            .kernel();
  for (int n = 0; n < 200; ++n) kernel.set(n + 2, n);
  std::array<cl_int, 800> big{};
  big.back() = 1'000'000;
  const Buffer<cl_int> out(1);
  kernel.run({.global = 1}, out, big);
  EXPECT_THAT(out.read(), ElementsAre(1'019'900));
}

TEST_P(Arguments, MayPointIntoAnyOfTheHostsMemory) {
  const Kernel kernel = Program(kSource, GetParam()).kernel("add");
  auto* shared = static_cast<cl_int*>(clSVMAlloc(session().context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0));
  shared[1] = 1;
  cl_int plain = 2;
  kernel.set(1, 40);
  for (cl_int* pointer : {shared + 1, &plain}) {
    check(clSetKernelArgSVMPointer(kernel.get(), 0, pointer), "SVM argument");
    check(clSetKernelExecInfo(kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer), "exec info");
    kernel.run({.global = 1});
  }
  EXPECT_EQ(shared[1], 41);
  EXPECT_EQ(plain, 42);
  EXPECT_EQ(clSetKernelExecInfo(kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, &plain), CL_INVALID_VALUE);
  clSVMFree(session().context, shared);
}

}  // namespace
}  // namespace plumbcl::test
