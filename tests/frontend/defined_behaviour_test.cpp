// What docs/language.md defines where OpenCL does not.
#include <climits>

#include "tests/frontend/evaluate.h"

namespace plumbcl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(DefinedBehaviour, DivisionNeverTraps) {
  const std::string source = kernelWith(R"(
    int zero = in[0], minus_one = -in[1], lowest = INT_MIN + zero;
    out[0] = 7 / zero, out[1] = 7 % zero, out[2] = 7u / zero, out[3] = 7u % zero;
    out[4] = lowest / minus_one, out[5] = lowest % minus_one, out[6] = lowest / -1, out[7] = 7 / minus_one;
    out[8] = (LONG_MIN + zero) / minus_one == LONG_MIN;
    vstore4((int4)(8, 9, 10, lowest) / (int4)(2, zero, minus_one, minus_one), 0, out + 9);)");
  EXPECT_THAT(evaluate(source, 13), ElementsAre(7, 0, 7, 0, INT_MIN, 0, INT_MIN, -7, 1, 4, 9, -10, INT_MIN));
}

TEST(DefinedBehaviour, SignedOverflowWraps) {
  const std::string source = kernelWith(R"(
    int highest = INT_MAX - in[0], steps = 0;
    out[0] = highest + 1 > highest;
    out[1] = highest * 2 / 2;
    for (int i = highest - 2; i > 0; ++i) ++steps;
    out[2] = steps;)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(0, -1, 3));
}

TEST(DefinedBehaviour, CastsFromFloatSaturate) {
  const std::string source = kernelWith(R"(
    float one = in[1], huge = 1e30f * one, nan = NAN * one;
    out[0] = (int)huge, out[1] = (int)-huge, out[2] = (int)nan, out[3] = (int)(2147483520.0f * one);
    out[4] = (uint)huge, out[5] = (uint)-one, out[6] = (uint)nan, out[7] = (uint)(3e9f * one) == 3000000000u;
    out[8] = (char)huge, out[9] = (uchar)(255.9f * one), out[10] = (short)-huge, out[11] = (int)(-1.9f * one);
    out[12] = (long)huge == LONG_MAX && (long)-huge == LONG_MIN && (ulong)huge == ULONG_MAX && (long)nan == 0;
    out[13] = (int)(2147483647.5 * one), out[14] = (int)(-3e9 * one);)");
  EXPECT_THAT(evaluate(source, 15),
              ElementsAre(INT_MAX, INT_MIN, 0, 2147483520, -1, 0, 0, 1, 127, 255, -32768, -1, 1, INT_MAX, INT_MIN));
}

TEST(DefinedBehaviour, CastsOfConstantsSaturateToo) {
  const std::string source = kernelWith(R"(
    out[0] = (int)1e30f, out[1] = (int)-INFINITY, out[2] = (int)NAN, out[3] = (uint)-5.0f, out[4] = (uchar)300.0;)");
  EXPECT_THAT(evaluate(source, 5), ElementsAre(INT_MAX, INT_MIN, 0, 0, 255));
}

TEST(DefinedBehaviour, AnUndefinedDivisionOfConstantsIsZero) {
  const std::string source = kernelWith(R"(
    const int zero = 0;
    out[0] = 7 / zero, out[1] = 7 % zero, out[2] = INT_MIN / -1, out[3] = 7u / 0 ? 1 : 0;)");
  EXPECT_THAT(evaluate(source, 4), Each(0));
}

TEST(DefinedBehaviour, TrapAndUnreachableEndTheWorkItem) {
  const std::string source = R"(
    void leave(int id) {
      if (id == 1) __builtin_trap();
      if (id == 2) __builtin_unreachable();
    })" + kernelWith(R"(
    int id = get_global_id(0);
    out[id] = 1;
    leave(id);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[id] = 2;)");
  EXPECT_THAT(evaluate(source, 4, "", {.global = 4, .local = 4}), ElementsAre(2, 1, 1, 2));
}

TEST(DefinedBehaviour, VectorIndicesStayInRange) {
  const std::string source = kernelWith(R"(
    int4 four = (int4)(10, 11, 12, 13);
    int3 three = four.xyz;
    out[0] = four[in[6]], out[1] = three[in[6]];
    four[in[5]] = 7;
    out[2] = four.y;)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(12, 12, 7));
}

TEST(DefinedBehaviour, VariablesStartAsZero) {
  const std::string source = "int nothing(int x) { if (x) return 5; }" + kernelWith(R"(
    struct { int a; float b; } record;
    float4 vector;
    out[0] = record.a + record.b + vector.w;
    out[1] = nothing(in[0]);
    for (int i = 0; i < in[2]; ++i) {
      int fresh;
      out[2 + i] = fresh;
      fresh = 9;
    }
    if (in[1]) goto past;
    int skipped = 9;
  past:
    out[4] = skipped;)");
  EXPECT_THAT(evaluate(source, 5), Each(0));
}

TEST(DefinedBehaviour, TheFourthElementOfAVectorOfThreeIsStoredAsZero) {
  const std::string source = kernelWith("out[3] = 5; *(global int3*)out = vload4(1, in).xyz;");
  EXPECT_THAT(evaluate(source, 4), ElementsAre(4, 5, 6, 0));
}

TEST(DefinedBehaviour, TypesMayBePunned) {
  const std::string source = kernelWith(R"(
    out[0] = 1;
    ((global float*)out)[in[0]] = 2.0f;
    out[1] = out[0];)");
  EXPECT_THAT(evaluate(source, 2), Each(0x40000000));
}

TEST(DefinedBehaviour, VectorsNeedOnlyTheAlignmentOfAnElement) {
  const std::string source = kernelWith("*(global int8*)(out + 1) = *(global const int8*)(in + 3) + 1;");
  EXPECT_THAT(evaluate(source, 12), ElementsAre(0, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0));
}

TEST(DefinedBehaviour, RestrictDoesNotHideOtherWorkItemsWrites) {
  const std::string source = R"(
    kernel void k(global int* restrict out, global const int* restrict in) {
      int id = get_local_id(0);
      out[id] = 1;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (id == 0) out[in[1]] = 7;
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[2 + id] = out[id];
    })";
  EXPECT_THAT(evaluate(source, 4, "", {.global = 2, .local = 2}), ElementsAre(1, 7, 1, 7));
}

// The exact product of x and x has a last bit that only a fused operation keeps.
TEST(DefinedBehaviour, ContractionStaysWithinAnExpression) {
  const std::string source = R"(
    float apart(float x, float y) { float product = x * x; return product + y; }
    float together(float x, float y) { return x * x + y; }
    #pragma OPENCL FP_CONTRACT OFF
    float forbidden(float x, float y) { return x * x + y; })" +
                             kernelWith(R"(
    float x = in[1] + 0x1p-12f, y = -(in[1] + 0x1p-11f);
    out[0] = apart(x, y) * 0x1p24f, out[1] = forbidden(x, y) * 0x1p24f;
    out[2] = fma(x, x, y) * 0x1p24f, out[3] = together(x, y) * 0x1p24f;)");
  EXPECT_THAT(evaluate(source, 4), ElementsAre(0, 0, 1, __builtin_cpu_supports("fma") ? 1 : 0));
}

}  // namespace
}  // namespace plumbcl::test
