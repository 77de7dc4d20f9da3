// What SPIR-V kernels compute, and that they take the same paths as source.
#include <CL/cl_ext.h>

#include <numeric>
#include <span>

#include "tests/spirv/modules.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;

// Kernels take (global int* out, global const int* in), and each of 64 work-items writes its own element.
void expectAsFromSource(const std::string& body) {
  const std::string source =
      "kernel void k(global int* out, global const int* in) { const int i = get_global_id(0);" + body + "}";
  std::vector<int> counting(64);
  std::iota(counting.begin(), counting.end(), 1);
  const Buffer<int> in(counting, Guard::After);
  const auto run = [&](cl_program program) {
    const Buffer<int> out(64, Guard::After);
    const Report report = Kernel(program, "k").run({.global = 64, .local = 32}, out, in);
    return std::pair(out.read(), report.width > 1);
  };
  const auto expected = run(Program(source, "-cl-std=CL3.0").get());
  for (const char* level : {"-O0", "-O2"}) {
    const std::string module = compileToSpirv(source, level);
    EXPECT_EQ(run(buildSpirv(module)), expected) << level;
    EXPECT_EQ(run(buildSpirv(module, kReference)).first, expected.first) << level;
  }
}

TEST_F(Spirv, ArithmeticIsAsFromSource) {
  expectAsFromSource(R"(
    const float4 v = (float4)(in[i], 2, 3, 4);
    float whole;
    out[i] = 1000 * (sin(v.x) + length(v) + fract(v.x / 3, &whole)) + whole + popcount(i) + rotate(i, in[i]) +
             convert_uchar_sat(in[i] * 9) + convert_int_rtp(v.x / 7) + 100 / (in[i] - 99);)");
}

TEST_F(Spirv, GroupsAreAsFromSource) {
  expectAsFromSource(R"(
    local int shared[32];
    local int count;
    const int me = get_local_id(0);
    if (me == 0) count = 0;
    shared[me] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&count, me);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[31 - me] + count + work_group_scan_inclusive_add(i) + sub_group_reduce_max(i);)");
}

TEST_F(Spirv, AsynchronousCopiesAreAsFromSource) {
  expectAsFromSource(R"(
    local int shared[32];
    event_t copied = async_work_group_copy(shared, in + 32 * get_group_id(0), 32, 0);
    wait_group_events(1, &copied);
    out[i] = shared[31 - get_local_id(0)];)");
}

TEST_F(Spirv, ImagesAndSamplersReachBuiltins) {
  const OwnedProgram program = buildSpirv(compileToSpirv(R"(
    constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    kernel void k(global uint* out, read_only image2d_t image, sampler_t clamping) {
      out[0] = read_imageui(image, clamping, (int2)(9, 0)).x;
      out[1] = read_imageui(image, repeating, (float2)(1.25f, 0)).x;
      out[2] = get_image_width(image);
    })"));
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 2, 1};
  cl_uchar pixels[] = {7, 200};
  const OwnedMemory image(
      clCreateImage(session().context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, nullptr));
  const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE,
                                              CL_ADDRESS_CLAMP_TO_EDGE, 0};
  const Owned<cl_sampler, clReleaseSampler> sampler(
      clCreateSamplerWithProperties(session().context, properties, nullptr));
  const Buffer<cl_uint> out(3);
  Kernel(program, "k").run({.global = 1}, out, image.get(), sampler.get());
  EXPECT_THAT(out.read(), ElementsAre(200, 7, 2));
}

TEST_F(Spirv, KernelsFollowUsmPointersInArgumentsAndInMemory) {
  const OwnedProgram program = buildSpirv(compileToSpirv(R"(
    struct View { int factor; global int* data; };
    kernel void k(struct View view, global int* global* table) {
      view.data[get_global_id(0)] = view.factor * table[0][get_global_id(0)];
    })"));
  const auto function = [](const char* name) {
    return clGetExtensionFunctionAddressForPlatform(session().platform, name);
  };
  void* allocation = reinterpret_cast<clHostMemAllocINTEL_fn>(function("clHostMemAllocINTEL"))(
      session().context, nullptr, 256, 0, nullptr);
  const auto values = std::span(static_cast<int*>(allocation), 32);
  auto* table = reinterpret_cast<int**>(values.data() + 32);
  std::iota(values.begin(), values.end(), 0);
  *table = &values[16];

  const Kernel kernel(program, "k");
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel.get(), CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes), "flag");
  check(clSetKernelExecInfo(kernel.get(), CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof allocation, &allocation), "list");
  check(reinterpret_cast<clSetKernelArgMemPointerINTEL_fn>(function("clSetKernelArgMemPointerINTEL"))(kernel.get(), 1,
                                                                                                      table),
        "pointer");
  const struct {
    int factor;
    int* data;
  } view{3, values.data()};
  EXPECT_GT(kernel.run({.global = 16}, view).width, 1U);
  for (int i = 0; i < 16; ++i) EXPECT_EQ(values[i], 3 * (16 + i));
  check(reinterpret_cast<clMemFreeINTEL_fn>(function("clMemFreeINTEL"))(session().context, allocation), "free");
}

// A kernel k(global uint* out) in which %a is out[0] and %b is out[1]. It stores %x and %y there.
std::vector<cl_uint> compute(const std::string& instructions, cl_uint a, cl_uint b) {
  const OwnedProgram program = buildSpirv(assemble(R"(
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %pair = OpTypeStruct %uint %uint
    %pointer = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %pointer
    %one = OpConstant %uint 1
    %k = OpFunction %void None %signature
    %first = OpFunctionParameter %pointer
    %entry = OpLabel
    %second = OpInBoundsPtrAccessChain %pointer %first %one
    %a = OpLoad %uint %first
    %b = OpLoad %uint %second
    )" + instructions + R"(
    OpStore %first %x
    OpStore %second %y
    OpReturn
    OpFunctionEnd)"));
  const Buffer<cl_uint> values({a, b});
  Kernel(program, "k").run({.global = 1}, values);
  return values.read();
}

TEST_F(Spirv, WideArithmeticGivesBothHalves) {
  const auto halves = [](const std::string& opcode, cl_uint a, cl_uint b) {
    return compute(
        "%r = " + opcode + " %pair %a %b %x = OpCompositeExtract %uint %r 0 %y = OpCompositeExtract %uint %r 1", a, b);
  };
  EXPECT_THAT(halves("OpIAddCarry", ~0U, 3), ElementsAre(2, 1));
  EXPECT_THAT(halves("OpISubBorrow", 1, 3), ElementsAre(-2U, 1));
  EXPECT_THAT(halves("OpUMulExtended", ~0U, 3), ElementsAre(-3U, 2));
  EXPECT_THAT(halves("OpSMulExtended", ~0U, 3), ElementsAre(-3U, -1U));
}

TEST_F(Spirv, WhatIsUndefinedHasTheValueThatSourceGives) {
  EXPECT_THAT(compute("%x = OpShiftLeftLogical %uint %one %a %y = OpUDiv %uint %a %b", 33, 0), ElementsAre(2, 33));
}

TEST_F(Spirv, LinesReachTheLog) {
  const std::string module = assemble(R"(
    OpEntryPoint Kernel %k "k"
    %file = OpString "origin.cl"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %k = OpFunction %void None %signature
    %entry = OpLabel
    %first = OpFunctionCall %void %again
    OpReturn
    OpFunctionEnd
    %again = OpFunction %void None %signature
    %body = OpLabel
    OpLine %file 12 3
    %second = OpFunctionCall %void %again
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT([&] { buildSpirv(module); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("origin.cl:12:[0-9]+: error: the call")));
}

}  // namespace
}  // namespace plumbcl::test
