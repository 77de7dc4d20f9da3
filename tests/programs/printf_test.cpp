#include <algorithm>
#include <sstream>

#include "tests/programs/common.h"

namespace plumbcl::test {
namespace {

using Printf = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Printf);

struct Printed {
  std::string text;
  std::vector<cl_int> results;
};

// Each call is the arguments of one printf; a `|` is printed after it.
Printed print(const std::vector<std::string>& calls, const std::string& options) {
  std::string source = "kernel void k(global int* results) {\n";
  for (const std::string& call : calls) source += "*results++ = printf(" + call + "); printf(\"|\");\n";
  const Kernel kernel = Program(source + "}", "-w" + options).kernel();
  const Buffer<cl_int> results(calls.size());
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(kernel.run({.global = 1}, results));
  return {testing::internal::GetCapturedStdout(), results.read()};
}

TEST_P(Printf, FormatsScalars) {
  const Printed printed =
      print({R"("100%%")", R"("%d %+5i %-4u. %#o %08X", -1, 2, 3, 8, 0xbeef)",
             R"("%hhd %hhu %hd %u %ld %lu", (char)-1, (char)-1, 70000, -1, LONG_MIN, ULONG_MAX)",
             R"("%f %.2e %G %a %6.1f", 1.5f, 12345.678, 1e-10, 1.0f, -0.25f)",
             R"("%f %F %f", INFINITY, -INFINITY, -NAN)", R"("%c%3c %s %.2s %5s", 'a', 'b', "text", "cut", "%d")",
             R"("%*d %.*f", 4, 7, 1, 2.25f)", R"("%zu %lld", sizeof(long), -5L)"},
            GetParam());
  EXPECT_EQ(printed.text,
            "100%|-1    +2 3   . 010 0000BEEF|-1 255 4464 4294967295 -9223372036854775808 18446744073709551615|"
            "1.500000 1.23e+04 1E-10 0x1p+0   -0.2|inf -INF nan|a  b text cu    %d|   7 2.2|8 -5|");
  EXPECT_THAT(printed.results, Each(0));
}

TEST_P(Printf, FormatsVectors) {
  const Printed printed = print(
      {R"("%v4hhd %#v2hhx", (char4)(1, -2, 3, -4), (uchar2)(0xfa, 1))", R"("%v3hu %d", (ushort3)(1, 2, 65535), 9)",
       R"("%2.2v2hlf", (float2)(1, 2.5f))", R"("%v2lg %v8ld", (double2)(0.5, 1e100), (long8)(-1))"},
      GetParam());
  EXPECT_EQ(printed.text, "1,-2,3,-4 0xfa,0x1|1,2,65535 9|1.00,2.50|0.5,1e+100 -1,-1,-1,-1,-1,-1,-1,-1|");
  EXPECT_THAT(printed.results, Each(0));
}

TEST_P(Printf, ShowsAConversionThatItCannotMake) {
  const Printed printed = print({R"("%d %d", 1)", R"("%s %d", 5, 6)", R"("%f", 1)", R"("%d", 1.0f)", R"("%n", results)",
                                 R"("%v4hld", (int2)(1))", R"("%99999999999d", 1)", R"("end %")"},
                                GetParam());
  EXPECT_EQ(printed.text, "1 %d|%s 6|%f|%d|%n|%v4hld|%99999999999d|end %|");
  EXPECT_THAT(printed.results, Each(-1));
}

TEST_P(Printf, LosesAndMixesNothingInAFlood) {
  constexpr size_t kLines = 20'000;
  const Kernel kernel =
      Program(R"(kernel void k() { int i = get_global_id(0); if (i % 2) printf("%d %1000d\n", i, i); })", GetParam())
          .kernel();
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(kernel.run({.global = 2 * kLines}));
  std::istringstream text(testing::internal::GetCapturedStdout());
  std::vector<int> seen(kLines);
  for (size_t first = 0, second = 0; text >> first >> second && first == second;) ++seen.at(first / 2);
  EXPECT_EQ(std::ranges::count(seen, 1), kLines);
}

}  // namespace
}  // namespace plumbcl::test
