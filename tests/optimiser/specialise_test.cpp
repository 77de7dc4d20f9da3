// Code made for the values of arguments: when it comes, and that it never serves other values.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr size_t kItems = 1 << 16;
constexpr int kMostLaunches = 1'000'000;

class Specialise : public testing::Test {
 protected:
  static Kernel build(const std::string& options = "") {
    return Program(R"(
      kernel void k(global int* out, global const int* in, int taps, int scale, int bias) {
        int sum = bias;
        for (int i = 0; i < taps; ++i) sum += in[get_global_id(0) + i];
        out[get_global_id(0)] = sum * scale;
      })",
                   options)
        .kernel();
  }

  Report run(const Kernel& kernel, int taps, int scale, int bias = 0) const {
    Report report = kernel.run({.global = kItems}, out_, in_, taps, scale, bias);
    const std::vector<cl_int> sums = out_.read();
    EXPECT_EQ(sums.front(), (taps + bias) * scale);
    EXPECT_EQ(sums.back(), (taps + bias) * scale);
    return report;
  }

  const Buffer<cl_int> out_{kItems};
  const Buffer<cl_int> in_{std::vector<cl_int>(kItems + 64, 1)};
};

TEST_F(Specialise, ComesInTheBackgroundForTheHingesThatStayTheSame) {
  const Kernel kernel = build();
  int launches = 0;
  for (; !run(kernel, 30, launches % 2, 7).applied("specialise"); ++launches) ASSERT_LT(launches, kMostLaunches);
  EXPECT_GE(launches, 3);

  const std::string constants = run(kernel, 30, 5, 8).messages("specialise");
  EXPECT_THAT(constants, HasSubstr("'taps' is the constant 30"));
  EXPECT_THAT(constants, Not(HasSubstr("scale")));
  EXPECT_THAT(constants, Not(HasSubstr("bias")));
  EXPECT_FALSE(run(kernel, 29, 1).applied("specialise"));
}

TEST_F(Specialise, AtOnceServesOtherValuesWithOtherCode) {
  const Kernel kernel = build(" -plumbcl-specialise");
  EXPECT_THAT(run(kernel, 3, -2).messages("specialise"), HasSubstr("'taps' is the constant 3"));
  EXPECT_THAT(run(kernel, 4, -2).messages("specialise"), Not(HasSubstr("'taps' is the constant 3")));
  EXPECT_THAT(out_.read(), Each(-8));
}

TEST_F(Specialise, CanBeSwitchedOff) {
  EXPECT_FALSE(run(build(" -plumbcl-specialise" + without("specialise")), 3, 2).applied("specialise"));
}

}  // namespace
}  // namespace plumbcl::test
