// Program binaries through the API.

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

std::string binaryOf(cl_program program) {
  std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr), "binaries");
  return binary;
}

Made fromBinary(const std::string& binary) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int status = 1;
  Made made;
  made.program = OwnedProgram(
      clCreateProgramWithBinary(session().context, 1, &session().device, &size, &bytes, &status, &made.code));
  EXPECT_EQ(status, made.code);
  return made;
}

TEST(Binary, RunsOnceItIsBuiltAndStaysTheSame) {
  const std::string binary = binaryOf(Program(storing("5")).get());
  const Made made = fromBinary(binary);
  EXPECT_THROW(Kernel(made.program, "k"), Error);
  EXPECT_EQ(clCompileProgram(made.program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr),
            CL_INVALID_OPERATION);
  ASSERT_EQ(build(made.program), CL_SUCCESS);
  EXPECT_EQ(resultOf(made.program), 5);
  EXPECT_EQ(binaryOf(made.program), binary);
}

TEST(Binary, OfAnObjectCanBeLinkedOrBuilt) {
  const Made object = fromBinary(binaryOf(compiled(storing("6"))));
  EXPECT_EQ(buildInfo<cl_program_binary_type>(object.program, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(resultOf(link({object.program}).program), 6);
  ASSERT_EQ(build(object.program), CL_SUCCESS);
  EXPECT_EQ(resultOf(object.program), 6);
}

TEST(Binary, IsRefusedWhenDamaged) {
  std::string binary = binaryOf(Program(storing("5")).get());
  EXPECT_EQ(fromBinary("").code, CL_INVALID_VALUE);
  EXPECT_EQ(fromBinary(storing("5")).code, CL_INVALID_BINARY);
  EXPECT_EQ(fromBinary(binary.substr(0, binary.size() - 1)).code, CL_INVALID_BINARY);
  binary[binary.size() / 2] ^= 1;
  EXPECT_EQ(fromBinary(binary).code, CL_INVALID_BINARY);
  EXPECT_THAT(lastReason(), HasSubstr("checksum"));
}

using StoredBinary = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(StoredBinary);

TEST_P(StoredBinary, OfFormat1StillRuns) {
  const Made made = fromBinary(contentsOf(FIXTURES "/format1.bin"));
  ASSERT_EQ(build(made.program, GetParam()), CL_SUCCESS);
  const Kernel kernel(made.program, "k");
  EXPECT_EQ(infoText(clGetKernelArgInfo, kernel.get(), 2, CL_KERNEL_ARG_TYPE_NAME), "Settings");

  const struct {
    cl_char tag;
    cl_float4 weights;
  } settings{2, {{0, 0, 9, 0}}};
  const Buffer<cl_int> out(5);
  kernel.run({.global = 4}, out, Local{16}, settings, cl_short{-5});
  EXPECT_THAT(out.read(), ElementsAre(1000, 100, 10, 1, 41));
}

}  // namespace
}  // namespace plumbcl::test
