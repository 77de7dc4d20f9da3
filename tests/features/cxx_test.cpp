// C++ for OpenCL.
#include <CL/cl_ext.h>

#include "tests/features/common.h"

namespace plumbcl::test {
namespace {

const std::string kCxx = " -cl-std=CLC++";
const std::string kCxx2021 = " -cl-std=CLC++2021";

using Cxx = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Cxx);

bool has(cl_program program, cl_program_info name) { return info<cl_bool>(clGetProgramInfo, program, name) == CL_TRUE; }

TEST(CxxVersion, IsTheOneThatTheDeviceReports) {
  EXPECT_EQ(deviceInfo<cl_version>(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT), CL_MAKE_VERSION(1, 0, 0));
  EXPECT_EQ(resultOf(Program(storing("__OPENCL_CPP_VERSION__"), kCxx).get()), 100);
  EXPECT_EQ(resultOf(Program(storing("__OPENCL_CPP_VERSION__"), kCxx2021).get()), 202100);
}

TEST_P(Cxx, HasTemplatesLambdasAndOverloadsBesideTheBuiltIns) {
  const std::string source = R"(
    namespace shapes {
    template <typename T> struct Pair {
      T x, y;
      Pair operator+(const Pair& other) const { return {x + other.x, y + other.y}; }
      T max() const { return ::max(x, y); }
    };
    }
    template <typename T> T min(T a, T b, T c) { return min(min(a, b), c); }
    int abs(shapes::Pair<int> pair) { return abs(pair.x) + abs(pair.y); }
    struct Doubler { global int& target; ~Doubler() { target *= 2; } };
    kernel void k(global int* out) {
      const int id = get_global_id(0);
      const auto at = [&](int shift) { return shapes::Pair<int>{id, -shift}; };
      const auto [x, y] = at(1) + at(2);
      Doubler last{out[id]};
      out[id] = abs(at(10)) + min(x, y, 0) + shapes::Pair<float>{sqrt(4.0f), 1}.max() + work_group_reduce_add(1);
    })";
  for (const std::string& language : {kCxx, kCxx2021}) {
    const Program program(source, language + GetParam());
    EXPECT_EQ(program.log(), "");
    EXPECT_THAT(outputOf(program, 3, {.global = 3, .local = 3}), ElementsAre(24, 26, 28));
    EXPECT_FALSE(has(program.get(), CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
  }
}

TEST_P(Cxx, ConstructsVariablesOnceInOrderBeforeTheFirstKernel) {
  const Program program(R"(
    int made = 1;
    struct Ticket { int number; Ticket() : number(made++) {} };
    Ticket first, more[2];
    template <int N> struct Holder { static inline int value = N * rotate(N, 1); };
    kernel void k(global int* out) {
      out[0] = first.number, out[1] = more[1].number, out[2] = made, out[3] = Holder<3>::value;
    })",
                        kCxx + GetParam());
  EXPECT_TRUE(has(program.get(), CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
  EXPECT_FALSE(has(program.get(), CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
  EXPECT_EQ(infoText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "k");
  for (int launch = 0; launch < 2; ++launch) EXPECT_THAT(outputOf(program, 4), ElementsAre(1, 3, 4, 18));
}

TEST_P(Cxx, ConstructsAStaticVariableOnceAmongManyWorkItems) {
  const Program program(R"(
    int calls;
    int next() { return ++calls * 7; }
    kernel void k(global int* out) {
      static int value = next();
      out[get_global_id(0)] = value;
    })",
                        kCxx + GetParam());
  EXPECT_THAT(outputOf(program, 512, {.global = 512, .local = 32}), Each(7));
}

TEST_P(Cxx, DestroysWhatWasConstructedInReverseWhenTheProgramGoes) {
  const Buffer<cl_int> out(1);
  {
    const Program program(R"(
      global int* diary;
      struct Noted { int digit; ~Noted() { *diary = *diary * 10 + digit; } };
      Noted one{1};
      namespace inner { static Noted pair[2] = {{2}, {3}}; }
      template <int N> void touch() { static Noted late{N}; }
      kernel void k(global int* out) {
        diary = out;
        if (*out != 0) touch<9>();
        touch<5>(), touch<4>(), touch<5>();
      })",
                          kCxx + GetParam());
    EXPECT_TRUE(has(program.get(), CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
    program.kernel().run({.global = 1}, out);
    EXPECT_THAT(out.read(), ElementsAre(0));
  }
  EXPECT_THAT(out.read(), ElementsAre(45321));
}

TEST(CxxLinking, RunsTheConstructorsOfEveryFile) {
  const std::string shared = "inline int square(int x) { return x * x; }\n";
  const OwnedProgram first =
      compiled(shared + "static int own = square(3); extern \"C\" int other() { return own; }", kCxx);
  const OwnedProgram second = compiled(
      shared + "static int own = square(4); extern \"C\" int other();" + storing("own * 100 + other()"), kCxx2021);
  const Made linked = link({first, second});
  ASSERT_EQ(linked.code, CL_SUCCESS) << buildLog(linked.program);
  EXPECT_EQ(resultOf(linked.program), 1609);
}

}  // namespace
}  // namespace plumbcl::test
