// What the first stage says about a program, and how programs are put together.
#include <algorithm>

#include "tests/frontend/evaluate.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string binaryOf(const Program& program) {
  std::string binary(info<size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
  char* destination = binary.data();
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr), "query");
  return binary;
}

TEST(Programs, SaltDoesNotChangeTheBinary) {
  const std::string source = kernelWith("out[0] = sin(1.0f * in[1]);");
  const std::string plain = binaryOf(Program(source));
  EXPECT_TRUE(binaryOf(Program(source + "\n__constant int salt_5f3a = 0; // 5f3a")) == plain);
  EXPECT_TRUE(binaryOf(Program(source + "\nfloat unused(float x) { return cos(x); }", "-DSALT=1")) == plain);
  EXPECT_FALSE(binaryOf(Program(kernelWith("out[0] = sin(2.0f * in[1]);"))) == plain);
}

TEST(Programs, KernelsAreListedInTheOrderOfTheSource) {
  const Program program(
      "kernel void b(); kernel void c() { b(); } void f() {} kernel void a() { f(); } kernel void b() {}");
  EXPECT_EQ(infoText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "c;a;b");
}

TEST(Programs, AKernelsAttributesAreReported) {
  const Kernel kernel =
      Program("__attribute__((reqd_work_group_size(2, 3, 4), vec_type_hint(uchar8))) kernel void k() {}").kernel();
  EXPECT_EQ(infoText(clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(2,3,4) vec_type_hint(uchar8)");
}

TEST(Programs, MemoryIsCountedThroughCalls) {
  const Program program(R"(
    int pick(int i) { int table[1000]; table[i] = i; return table[i]; }
    kernel void inner(global int* out) { local int4 tile[10]; tile[0] = pick(*out); *out = tile[0].x; }
    kernel void outer(global int* out) { local int4 more[5]; more[0] = 1; inner(out); inner(out); }
    kernel void neither(global int* out) { int x = 1; *out = x; })");
  const auto bytes = [&](const char* name, cl_kernel_work_group_info what) {
    return info<cl_ulong>(clGetKernelWorkGroupInfo, program.kernel(name).get(), session().device, what);
  };
  EXPECT_EQ(bytes("inner", CL_KERNEL_LOCAL_MEM_SIZE), 160U);
  EXPECT_EQ(bytes("outer", CL_KERNEL_LOCAL_MEM_SIZE), 240U);
  EXPECT_EQ(bytes("neither", CL_KERNEL_LOCAL_MEM_SIZE), 0U);
  EXPECT_EQ(bytes("outer", CL_KERNEL_PRIVATE_MEM_SIZE), 4000U);
  EXPECT_EQ(bytes("neither", CL_KERNEL_PRIVATE_MEM_SIZE), 0U);
}

// One buffer given twice counts as disjoint only when the kernel is known to write through neither argument.
bool knownToOnlyRead(const std::string& body) {
  const Program program(R"(
    global int* advanced(global int* p) { return p + 1; }
    void clear(global int* p) { *p = 0; }
    kernel void k(global int* out, global int* a, global int* b) { )" +
                        body + "}");
  const Buffer<int> shared(16);
  const Report report = program.kernel().run({.global = 1}, Buffer<int>(16), shared, shared);
  return std::ranges::count(report.assumes, "disjoint-buffers") != 0;
}

TEST(Facts, WritesAreFollowedThroughVariablesCallsAndBuiltIns) {
  EXPECT_TRUE(
      knownToOnlyRead("global int* p = *b ? advanced(a) : b; *out = *p + vload4(0, a).x + ((size_t)a % 8 == 0);"));
  for (const char* write : {"clear(advanced(a));", "(*b ? out : a)[1] = 1;", "atomic_inc(a);", "frexp(1.0f, a);",
                            "vstore2((int2)(1), 0, a);", "global int* both[] = {out, a}; *both[*b] = 1;",
                            "*(global int*)((size_t)a + 4) = 1;"}) {
    EXPECT_FALSE(knownToOnlyRead(write)) << write;
  }
}

// A variant is made for one local size only when the kernel could tell another apart.
TEST(Facts, GroupsAreSeenOnlyThroughWhatIsCalled) {
  const auto sees_groups = [](const std::string& expression) {
    const Program program("size_t lane(void) { return get_local_id(0); }\n" +
                          kernelWith("out[0] = " + expression + ";"));
    return program.kernel().report(8).local_size[0] == 8;
  };
  EXPECT_FALSE(sees_groups("get_global_id(0) + get_global_size(1) + sin(1.0f * in[0])"));
  EXPECT_TRUE(sees_groups("lane()"));
  EXPECT_TRUE(sees_groups("get_num_groups(0)"));
}

OwnedProgram compiled(const std::string& source) {
  OwnedProgram program = createProgram(source);
  const OwnedProgram header = createProgram("#pragma once\ninline int twice(int x) { return 2 * x; }");
  const cl_program headers[] = {header};
  const char* names[] = {"lib/twice.h"};
  check(clCompileProgram(program, 0, nullptr, "", 1, headers, names, nullptr, nullptr), "clCompileProgram");
  return program;
}

OwnedProgram linked(const std::string& first, const std::string& second, cl_int& code) {
  const OwnedProgram objects[] = {compiled(first), compiled(second)};
  const cl_program handles[] = {objects[0], objects[1]};
  return OwnedProgram(clLinkProgram(session().context, 0, nullptr, "", 2, handles, nullptr, nullptr, &code));
}

TEST(Linking, JoinsKernelsFunctionsAndConstants) {
  cl_int code = CL_SUCCESS;
  const OwnedProgram program = linked(R"(
    #include "lib/twice.h"
    #include <lib/twice.h>
    extern constant int base;
    kernel void add(global int* out, int amount);
    static int own(void) { return 1; }
    kernel void k(global int* out) { add(out, twice(base) + own()); })",
                                      R"(
    #include "lib/twice.h"
    constant int base = 20;
    static int own(void) { return 100; }
    kernel void add(global int* out, int amount) { *out += amount + twice(own()); })",
                                      code);
  check(code, "clLinkProgram");
  const Buffer<int> out(1);
  Kernel(program, "k").run({.global = 1}, out);
  EXPECT_THAT(out.read(), ElementsAre(241));
}

TEST(Linking, NamesWhatDoesNotFit) {
  const auto failure = [](const std::string& first, const std::string& second) {
    cl_int code = CL_SUCCESS;
    const OwnedProgram program = linked(first, second, code);
    EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
    return buildLog(program);
  };
  EXPECT_THAT(failure("int f(void) { return 1; }", "int f(void) { return 2; }"),
              HasSubstr("'f': symbol multiply defined"));
  EXPECT_THAT(failure("int f(float x) { return 1; }", "int f(int); kernel void k() { f(1); }"),
              HasSubstr("the call to 'f' does not match its definition"));
}

}  // namespace
}  // namespace plumbcl::test
