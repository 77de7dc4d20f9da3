// Creating, specialising, linking and refusing SPIR-V programs.
#include <CL/cl_ext.h>

#include <array>
#include <random>

#include "tests/spirv/modules.h"
#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// *out = flag ? wide + narrow : 0
const std::string kConstants = R"(
  OpEntryPoint Kernel %k "k"
  OpDecorate %flag SpecId 1
  OpDecorate %narrow SpecId 2
  OpDecorate %wide SpecId 30
  %void = OpTypeVoid
  %bool = OpTypeBool
  %uchar = OpTypeInt 8 0
  %ulong = OpTypeInt 64 0
  %pointer = OpTypePointer CrossWorkgroup %ulong
  %signature = OpTypeFunction %void %pointer
  %zero = OpConstant %ulong 0
  %flag = OpSpecConstantTrue %bool
  %narrow = OpSpecConstant %uchar 2
  %wide = OpSpecConstant %ulong 40
  %k = OpFunction %void None %signature
  %out = OpFunctionParameter %pointer
  %entry = OpLabel
  %widened = OpUConvert %ulong %narrow
  %sum = OpIAdd %ulong %wide %widened
  %result = OpSelect %ulong %flag %sum %zero
  OpStore %out %result
  OpReturn
  OpFunctionEnd)";

cl_ulong resultOf(cl_program program) {
  const Buffer<cl_ulong> out(1);
  Kernel(program, "k").run({.global = 1}, out);
  return out.read().front();
}

std::string failureOf(const std::string& module) {
  const OwnedProgram program = createFromSpirv(module);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  return buildLog(program);
}

template <typename T, typename Query, typename Object>
std::vector<T> infoList(Query query, Object object, cl_uint name) {
  size_t size = 0;
  check(query(object, name, 0, nullptr, &size), "query");
  std::vector<T> items(size / sizeof(T));
  check(query(object, name, size, items.data(), nullptr), "query");
  return items;
}

TEST_F(Spirv, RunsEveryVersionThatTheDeviceLists) {
  const std::string listed = infoText(clGetDeviceInfo, session().device, CL_DEVICE_IL_VERSION);
  for (const std::string version : {"1.0", "1.1", "1.2", "1.3", "1.4"}) {
    EXPECT_THAT(listed, HasSubstr("SPIR-V_" + version));
    EXPECT_EQ(resultOf(buildSpirv(assemble(kConstants, version))), 42U) << version;
  }
}

TEST_F(Spirv, DeviceSaysWhatModulesMayUse) {
  constexpr cl_uint kInstructionSets = 0x12B9, kExtensions = 0x12BA, kCapabilities = 0x12BB, kFloat64 = 10;
  EXPECT_THAT(infoText(clGetDeviceInfo, session().device, CL_DEVICE_EXTENSIONS), HasSubstr("cl_khr_spirv_queries"));
  EXPECT_THAT(infoList<const char*>(clGetDeviceInfo, session().device, kInstructionSets),
              Contains(testing::StrEq("OpenCL.std")));
  EXPECT_THAT(infoList<const char*>(clGetDeviceInfo, session().device, kExtensions),
              Contains(testing::StrEq("SPV_KHR_linkonce_odr")));
  EXPECT_THAT(infoList<cl_uint>(clGetDeviceInfo, session().device, kCapabilities), Contains(kFloat64));
}

TEST(WithoutTranslator, NothingClaimsSpirv) {
  const Finished clinfo = runProcess({"/usr/bin/env", "clinfo", "--raw"}, {"PLUMBCL_SPIRV_TRANSLATOR=none"});
  EXPECT_THAT(clinfo.out, HasSubstr("OpenCL 3.0 PlumbCL"));
  for (const char* claim : {"SPIR-V", "cl_khr_il_program", "cl_khr_spirv"})
    EXPECT_THAT(clinfo.out, Not(HasSubstr(claim)));
}

TEST_F(Spirv, ProgramKeepsItsModuleAndGivesAnOrdinaryBinary) {
  const std::string module = assemble(kConstants);
  const auto create = reinterpret_cast<clCreateProgramWithILKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(session().platform, "clCreateProgramWithILKHR"));
  const OwnedProgram program(create(session().context, module.data(), module.size(), nullptr));
  EXPECT_THAT(infoList<char>(clGetProgramInfo, program.get(), CL_PROGRAM_IL), testing::ElementsAreArray(module));
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "");
  build(program);

  const auto size = info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr), "reading the binary");
  const OwnedProgram loaded(
      clCreateProgramWithBinary(session().context, 1, &session().device, &size, &bytes, nullptr, nullptr));
  build(loaded);
  EXPECT_EQ(resultOf(loaded), 42U);
}

TEST_F(Spirv, ReadsEitherByteOrder) {
  std::string module = assemble(kConstants);
  for (auto word = module.begin(); word != module.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_EQ(resultOf(buildSpirv(module)), 42U);
}

TEST_F(Spirv, EachBuildTakesTheConstantsAsTheyThenAre) {
  const OwnedProgram program = createFromSpirv(assemble(kConstants));
  const auto set = [&](cl_uint id, auto value) {
    return clSetProgramSpecializationConstant(program, id, sizeof value, &value);
  };
  EXPECT_EQ(set(30, cl_ulong{1} << 40), CL_SUCCESS);
  EXPECT_EQ(set(2, cl_uchar{255}), CL_SUCCESS);
  build(program);
  EXPECT_EQ(resultOf(program), (cl_ulong{1} << 40) + 255);
  EXPECT_EQ(set(1, cl_uchar{0}), CL_SUCCESS);
  EXPECT_EQ(resultOf(program), (cl_ulong{1} << 40) + 255);
  build(program);
  EXPECT_EQ(resultOf(program), 0U);

  EXPECT_EQ(set(3, cl_uchar{0}), CL_INVALID_SPEC_ID);
  EXPECT_EQ(set(30, cl_uint{0}), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 1, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(createProgram(""), 1, 1, "x"), CL_INVALID_PROGRAM);
}

TEST_F(Spirv, LinksWithSpirvAndWithSource) {
  const std::string caller = compileToSpirv(
      "long seven(void); long twice(long);"
      "kernel void k(global long* out) { *out = twice(seven()); }");
  const std::array parts{createFromSpirv(caller), createFromSpirv(compileToSpirv("long seven(void) { return 7; }")),
                         createProgram("long twice(long x) { return 2 * x; }")};
  const std::vector<cl_program> objects(parts.begin(), parts.end());
  for (cl_program object : objects) {
    check(clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr), "clCompileProgram");
  }
  cl_int code = CL_SUCCESS;
  const OwnedProgram linked(
      clLinkProgram(session().context, 0, nullptr, "", 3, objects.data(), nullptr, nullptr, &code));
  check(code, "clLinkProgram");
  EXPECT_EQ(resultOf(linked), 14U);
  EXPECT_THAT(failureOf(caller), HasSubstr("function 'seven' is not defined"));
}

TEST_F(Spirv, RefusesWhatIsNoModule) {
  for (const std::string& bytes :
       {std::string(), std::string("kernel void k() { /* source */ }"), assemble(kConstants).substr(0, 19)}) {
    cl_int code = CL_SUCCESS;
    EXPECT_EQ(clCreateProgramWithIL(session().context, bytes.data(), bytes.size(), &code), nullptr);
    EXPECT_EQ(code, CL_INVALID_VALUE);
  }
}

TEST_F(Spirv, SaysWhatIsWrongWithAModule) {
  const std::string module = assemble(kConstants);
  for (size_t size = 20; size < module.size(); size += 6) {
    const std::string log = failureOf(module.substr(0, size));
    EXPECT_THAT(log, testing::AnyOf(HasSubstr("cut off"), HasSubstr("is incomplete"))) << size;
  }
  const auto changed = [](const std::string& from, const std::string& to) {
    return assemble(std::string(kConstants).replace(kConstants.find(from), from.size(), to));
  };
  EXPECT_THAT(failureOf(changed("%wide %widened", "%wide %nowhere")), HasSubstr("has not been defined"));
  EXPECT_THAT(failureOf(changed("%wide %widened", "%out %wide")), HasSubstr("invalid"));
  EXPECT_THAT(failureOf(changed("OpEntryPoint", "OpMemoryModel Logical GLSL450 OpEntryPoint")), HasSubstr("shader"));
  EXPECT_THAT(failureOf(changed("OpEntryPoint", "OpMemoryModel Physical32 OpenCL OpEntryPoint")), HasSubstr("64-bit"));
}

TEST_F(Spirv, AnyDamageGivesAProgramOrALog) {
  const std::string module = assemble(kConstants);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  for (int trial = 0; trial < (fullRun() ? 1000 : 20); ++trial) {
    std::string damaged = module;
    damaged[20 + random() % (module.size() - 20)] ^= 1 << random() % 8;
    const OwnedProgram program = createFromSpirv(damaged);
    const cl_int code = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    if (code == CL_SUCCESS) continue;
    EXPECT_EQ(code, CL_BUILD_PROGRAM_FAILURE) << trial;
    EXPECT_THAT(buildLog(program), HasSubstr("error: ")) << trial;
  }
}

}  // namespace
}  // namespace plumbcl::test
