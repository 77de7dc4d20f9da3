// However an index is spelled, neighbouring work-items' accesses are seen to be neighbours.
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/test_kernel.h"

namespace plumbcl::test {
namespace {

class Spelling : public testing::TestWithParam<std::string> {};

TEST_P(Spelling, GivesWholeVectorAccesses) {
  for (const std::string type : {"int", "uint", "size_t"}) {
    const TestKernel kernel(
        "kernel void k(global int* out, global const int* in) {\n"
        "  const T i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
        "  const int w = 150 + in[0] % 9;\n"
        "  out[i + 1] = " +
            GetParam() + ";\n}",
        "-DT=" + type, 4);
    const Shape shape{{96, 4}, {32, 2}};
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output) << type;
    const std::string remarks = (std::ostringstream() << optimized).str();
    EXPECT_EQ(remarks.find("far apart"), std::string::npos) << type << remarks;
    EXPECT_EQ(remarks.find("address of its own"), std::string::npos) << type << remarks;
  }
}

INSTANTIATE_TEST_SUITE_P(Index, Spelling,
                         testing::Values("in[i + 2] + in[i + w + 1]", "in[1000 - i]", "in[i > 0 ? i - 1 : 0]",
                                         "in[i + 1 < w ? i + 1 : w - 1]", "in[i == w ? 0 : i]", "in[abs((int)i - 5)]",
                                         "in[i >= w ? 9 * w - i : i]",
                                         "in[(int)i / w] + in[(int)i / w * 7 + (int)i % w]"));

}  // namespace
}  // namespace plumbcl::test
