// What a build says, and source as people really save it.
#include "tests/frontend/evaluate.h"

namespace plumbcl::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string repeated(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST(Diagnostics, ACleanBuildSaysNothing) {
  const std::string source = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ninline int f(int x) { return x; }\n" +
                             kernelWith("#pragma unroll\nfor (int i = 0; i < in[0]; ++i) out[i] = f(sin(1.0 * i));");
  EXPECT_EQ(Program(source).log(), "");
  EXPECT_EQ(Program(source, "-cl-fast-relaxed-math -g" + kOpenCl3).log(), "");
}

TEST(Diagnostics, AnErrorHasItsPlace) {
  EXPECT_THAT(buildFailure(kernelWith("out[0] = unknown;")),
              StartsWith("program.cl:2:10: error: use of undeclared identifier 'unknown'"));
}

TEST(Diagnostics, WarningsFollowTheOptions) {
  const std::string source = kernelWith("global float* p = out; *p = 1;");
  EXPECT_THAT(Program(source).log(), HasSubstr("warning: incompatible pointer types"));
  EXPECT_EQ(Program(source, "-w").log(), "");
  EXPECT_THAT(buildFailure(source, "-Werror"), HasSubstr("error: incompatible pointer types"));
}

TEST(Diagnostics, UndefinedSymbolsAreNamed) {
  const std::string source =
      "int absent(int); int unused(int); extern constant int nowhere;\n"
      "__attribute__((overloadable)) float sin(float, float);\n" +
      kernelWith("out[0] = absent(nowhere) + sin(1.0f, 2.0f);");
  EXPECT_THAT(buildFailure(source), AllOf(HasSubstr("program.cl:4:10: error: function 'absent' is not defined"),
                                          HasSubstr("variable 'nowhere' is not defined"),
                                          HasSubstr("'sin(float, float)' is not defined"), Not(HasSubstr("unused"))));
}

TEST(Diagnostics, TheLibrarysPrimitivesAreNotForUsers) {
  EXPECT_THAT(buildFailure("ulong __plumb_local_id(uint);" + kernelWith("out[0] = __plumb_local_id(in[0]);")),
              HasSubstr("'__plumb_local_id' is not defined"));
}

TEST(Diagnostics, RecursionIsRefused) {
  const std::string source =
      "int odd(int);\n"
      "int even(int n) { return n == 0 || odd(n - 1); }\n"
      "int odd(int n) { return n != 0 && even(n - 1); }\n" +
      kernelWith("out[0] = even(in[4]);");
  EXPECT_THAT(buildFailure(source), HasSubstr("program.cl:3:35: error: the call to 'even' is recursive"));
}

TEST(Diagnostics, InlineAssemblyIsRefused) {
  EXPECT_THAT(buildFailure(kernelWith(R"(__asm__ volatile("membar.gl;");)")),
              HasSubstr("inline assembly is not supported"));
}

TEST(Diagnostics, AnImpossibleSubGroupSizeIsRefused) {
  EXPECT_THAT(buildFailure("__attribute__((intel_reqd_sub_group_size(5))) kernel void k() {}", kOpenCl3),
              HasSubstr("kernel 'k' requires sub-groups of 5; the sizes are 8, 16, 32"));
}

TEST(SavedSource, MarksLineEndsAndEncodingsChangeNothing) {
  const std::string source = "\xEF\xBB\xBF// caf\xE9\r\n#define SEVEN \\\r\n  7\r\n\0\xEF\xBB\xBF"s +
                             kernelWith("out[0] = SEVEN; /* \xB5m */\r") + "\0\0"s;
  EXPECT_EQ(Program(source).log(), "");
  EXPECT_THAT(evaluate(source, 1), ElementsAre(7));
}

TEST(SavedSource, Utf16IsNamed) {
  for (const std::string& source : {"\xFF\xFEk\0e\0"s, "\xFE\xFF\0k\0e"s, "k\0e\0r\0"s, "\0k\0e\0r"s}) {
    EXPECT_THAT(buildFailure(source), HasSubstr("UTF-16"));
  }
  EXPECT_THAT(buildFailure("\xFF\xFE\0\0k\0\0\0"s), HasSubstr("UTF-32"));
}

TEST(Limits, LongGeneratedCodeBuilds) {
  const std::string source = kernelWith("int x = in[1]; out[0] = x" + repeated(" + x", 5000) + ";\n" +
                                        repeated("if (x == 0) out[1] = 1; else ", 1000) + "out[1] = 2;");
  EXPECT_THAT(evaluate(source, 2), ElementsAre(5001, 2));
}

TEST(Limits, ExtremeNestingIsAnError) {
  EXPECT_THAT(buildFailure(kernelWith("out[0] = " + repeated("(", 100'000) + "1" + repeated(")", 100'000) + ";")),
              HasSubstr("bracket nesting level exceeded"));
  EXPECT_THAT(buildFailure(kernelWith("out[0] = " + repeated("~", 1'000'000) + "1;")), HasSubstr("nested too deeply"));
  EXPECT_THAT(buildFailure("#include \"program.cl\"\n#include \"program.cl\"\n"), HasSubstr("nested too deeply"));
}

TEST(Limits, AMacroExplosionIsAnError) {
  std::string to_nothing = "#define M0\n";
  for (int i = 1; i <= 60; ++i) {
    to_nothing += "#define M" + std::to_string(i) + repeated(" M" + std::to_string(i - 1), 2) + "\n";
  }
  EXPECT_THAT(buildFailure(to_nothing + "M60"), HasSubstr("macros expand to more than 10000000 tokens"));
  const std::string doubling = "#define D(x) x x\n" + repeated("D(", 60) + ";" + repeated(")", 60);
  EXPECT_THAT(buildFailure("#pragma clang max_tokens_total 100000\n" + doubling),
              HasSubstr("macros expand to more than 100000 tokens"));
}

}  // namespace
}  // namespace plumbcl::test
