// Kernels at the edges of what the vectorizer assumes.
#include <gtest/gtest.h>

#include <numeric>

#include "tests/support/system.h"
#include "tests/support/test_kernel.h"

namespace plumbcl::test {
namespace {

void expectSameEverywhere(const std::string& body, const Shape& shape = {.global = 96, .local = 48}) {
  const TestKernel kernel(
      "kernel void k(global int* out, global const int* in) {\n"
      "  const int g = get_global_id(0), l = get_local_id(0);\n" +
          body + "\n}",
      "", 4);
  const std::vector<cl_int> expected = kernel.runReference(shape).output;
  for (const std::string& tuning : {std::string(), kGeneric, kCheckShapes, kSse4, kMimicAvx512, atWidth(32)}) {
    EXPECT_EQ(kernel.runOptimized(shape, tuning).output, expected) << "with" << tuning;
  }
}

TEST(Indices, MayWrapInInactiveLanes) {
  expectSameEverywhere("uint i = g - 3u; out[2 * g] = 1; if (i < 50) out[2 * g + 1] = in[i];");
}

TEST(Indices, MayCrossTheSignBitOnTheWayToASmallOffset) {
  expectSameEverywhere("uint base = 0x7ffffff0u + in[0] % 2; out[g] = in[(size_t)(base + g) - base];");
}

TEST(Indices, MayWrapBeforeTheyAreScaled) {
  expectSameEverywhere("uint i = 0x40000000u * (in[0] % 2 + 1) + g; out[g] = ((global const uchar*)in)[4 * i];");
}

TEST(Indices, MayCancelAConstantOfGigabytes) {
  expectSameEverywhere("size_t i = (size_t)(in[g] % 4 + 0x40000000) * (in[0] < 1000); out[g] = (in - 0x40000000)[i];");
}

TEST(TileRows, KeepsWhatOneRowStoresUnderAnothersInactiveLanes) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      local int packed[8 * 12];
      const int x = get_local_id(0), y = get_local_id(1);
      int sum = 0;
      for (int i = 0; i < in[0] % 4 + 2; ++i) sum += in[16 * i + x] * in[8 * i + y];
      out[16 * y + x] = sum;
      if (x < 12) packed[12 * (7 - y) + x] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[16 * y + x] += packed[(16 * y + x) % 96];
    })");
  const Shape shape{.global = {16, 8}, .local = {16, 8}};
  const std::vector<cl_int> expected = kernel.runReference(shape).output;
  for (const std::string& tuning : {std::string(), kSse4, kMimicAvx512}) {
    const Outcome optimized = kernel.runOptimized(shape, tuning);
    EXPECT_EQ(optimized.output, expected) << "with" << tuning;
    EXPECT_TRUE(optimized.applied("tile-rows")) << optimized;
  }
}

TEST(MaskedLoads, StayAheadOfLaterStores) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int g = get_global_id(0), n = get_global_size(0);
      const int before = out[n + g];
      out[(in[g] >= 0) * n + g] = 7;
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[2 * n + g] = before;
    })",
                          "", 3);
  const std::vector<cl_int> output = kernel.runOptimized({.global = 66, .local = 33}).output;
  EXPECT_EQ(std::vector(output.begin() + 2 * 66, output.end()), std::vector<cl_int>(66, 0));
}

TEST(Blocks, MayBeThousandsOfInstructionsLong) {
  std::string source = "kernel void k(global uint* out) { uint y = get_global_id(0);\n";
  cl_uint expected = 5;
  for (cl_uint line = 0; line < 1400; ++line) {
    source.append("y = (y ^ y >> 7) * ").append(std::to_string(2 * line + 3)).append(";\n");
    expected = (expected ^ expected >> 7) * (2 * line + 3);
  }
  const TestKernel kernel(source + "out[get_global_id(0)] = y; }");
  EXPECT_EQ(static_cast<cl_uint>(kernel.runOptimized({.global = 64, .local = 64}).output[5]), expected);
  EXPECT_EQ(static_cast<cl_uint>(kernel.runReference({.global = 8}).output[5]), expected);
}

TEST(Pointers, MayBeComparedAndSubtracted) {
  expectSameEverywhere(R"(
    global const int* row = in + in[0] % 5;
    out[g] = 1;
    for (global const int* p = row + g; p < row + 100; p += 7) out[g] += *p * (p - row);)");
}

TEST(Variables, MayAskForMoreAlignmentThanAnyType) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      local int shared[3] __attribute__((aligned(16384)));
      int own[3] __attribute__((aligned(1024)));
      volatile size_t addresses[2] = {(size_t)shared, (size_t)own};
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = 1 + addresses[0] % 16384 + addresses[1] % 1024;
    })");
  const Shape shape{.global = 32, .local = 16};
  EXPECT_EQ(kernel.runReference(shape).output, std::vector<cl_int>(32, 1));
  EXPECT_EQ(kernel.runOptimized(shape).output, std::vector<cl_int>(32, 1));
}

TEST(Division, IsExactAtTheEndsOfTheRange) {
  expectSameEverywhere(R"(
    int shared = in[0] % 9 + 2, own = in[g] - 500;
    out[4 * g] = (INT_MIN + g) / shared + (INT_MAX - g) % -shared;
    out[4 * g + 1] = (UINT_MAX - g) / (uint)shared + (UINT_MAX - g) / (UINT_MAX - in[1] % 50);
    out[4 * g + 2] = (INT_MAX - g) / own + (UINT_MAX - g) % (uint)own;
    out[4 * g + 3] = (short)(g * 683) / (short)own + (ushort)(65535 - g) / (ushort)shared;)");
}

TEST(ControlFlow, MayEnterALoopAtSeveralPlaces) {
  expectSameEverywhere(R"(
    int hops = 4, sum = 0;
    switch (in[g] & 3) { case 0: goto b; case 1: goto c; }
    a: sum = 3 * sum + 1;
    if (l % 5 == 0) goto c;
    b: sum += 7;
    if (--hops > 0 && l % 2 == 0) goto a;
    c: sum ^= 5;
    if (--hops > 0 && in[1] >= 0) goto b;
    out[g] = sum;)");
}

TEST(SubGroups, MayBeWiderThanARegister) {
  const TestKernel kernel(R"(
    __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int* out, global const int* in) {
      out[get_global_id(0)] = sub_group_shuffle(in[get_global_id(0)], in[get_global_id(0)] % 32);
    })",
                          "-cl-std=CL3.0");
  const Shape shape{.global = 64, .local = 64};
  for (const std::string& tuning : {std::string(), kSse4, kMimicAvx512}) {
    EXPECT_EQ(kernel.runOptimized(shape, tuning).output, kernel.runReference(shape).output) << "with" << tuning;
  }
}

TEST(Barriers, IgnoreWorkItemsThatHaveReturned) {
  expectSameEverywhere(R"(
    local int s[48];
    s[l] = in[g];
    if (l % 3 == 1) return;
    for (int round = 0; round < 3; ++round) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int next = s[(l + 3) % 48];
      barrier(CLK_LOCAL_MEM_FENCE);
      s[l] += next;
      if (in[g] % 7 == round) return;
    }
    out[g] = s[l];)");
}

TEST(Barriers, ALongChainOfOptionalOnesIsCutIntoPieces) {
  std::string source =
      "kernel void k(global int* out, global const int* in) { local int s[12][16]; int l = get_local_id(0), v = l;";
  for (int stage = 0; stage < 12; ++stage) {
    source += "{ enum { i = " + std::to_string(stage) +
              " }; if (in[i] % 3) { s[i][l] = v; barrier(CLK_LOCAL_MEM_FENCE); v = s[i][15 - l] + i * l; } }";
  }
  const TestKernel kernel(source + "out[l] = v; }");
  const Shape shape{.global = 16, .local = 16};
  const Outcome optimized = kernel.runOptimized(shape);
  EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
  EXPECT_NE(optimized.messages("regions").find("17 regions"), std::string::npos) << optimized;
}

TEST(Waiting, ALockIsTakenByEveryWorkItem) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      while (atomic_cmpxchg(&out[0], 0, 1) != 0) {}
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      out[1] += 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(&out[0], 0);
    })");
  EXPECT_EQ(kernel.runOptimized({.global = 4096, .local = 64}).output[1], 4096);
}

TEST(Waiting, ALockWithoutFencesStillGuardsItsData) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      for (int round = 0; round < get_local_size(0); ++round) {
        while (atomic_xchg(&out[0], 1) != 0) {}
        out[1] += 1;
        atomic_xchg(&out[0], 0);
      }
    })");
  const Outcome optimized = kernel.runOptimized({.global = 4096, .local = 64});
  EXPECT_EQ(optimized.output[1], 4096 * 64);
  EXPECT_FALSE(optimized.applied("separate-buffers")) << optimized;
}

TEST(Waiting, WhatWasReadUnderALockStaysEachWorkItemsOwn) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      local int lock, counter;
      if (get_local_id(0) == 0) lock = counter = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
      mem_fence(CLK_LOCAL_MEM_FENCE);
      const int ticket = counter++;
      mem_fence(CLK_LOCAL_MEM_FENCE);
      atomic_xchg(&lock, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[ticket] = 1;
    })");
  EXPECT_EQ(kernel.runOptimized({.global = 32, .local = 32}).output, std::vector<cl_int>(32, 1));
}

TEST(Waiting, ALockWithAWatchdogDoesNotTimeOut) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      for (int spins = 0; atomic_cmpxchg(&out[0], 0, 1) != 0;) if (++spins > 100) return;
      out[1] += 1;
      atomic_xchg(&out[0], 0);
    })");
  EXPECT_EQ(kernel.runOptimized({.global = 64, .local = 64}).output[1], 64);
}

TEST(Waiting, AGroupMayWaitForTheOneBefore) {
  const TestKernel kernel(R"(
    kernel void k(global int* out) {
      int group = get_group_id(0), before = 0;
      if (get_local_id(0) != 0) return;
      while (group > 0 && (before = atomic_or(&out[group - 1], 0)) == 0) {}
      atomic_xchg(&out[group], before + 1);
    })");
  std::vector<cl_int> expected(1024);
  std::iota(expected.begin(), expected.begin() + 64, 1);
  EXPECT_EQ(kernel.runOptimized({.global = 1024, .local = 16}).output, expected);
}

TEST(Avx512, UsesWholeRegistersAndMasks) {
  const TemporaryFolder folder;
  const std::string path = folder.write("k.cl", R"(
    kernel void k(global float* out, global const int* in) {
      int g = get_global_id(0);
      if (in[g] > 0) out[in[g]] = sqrt(out[g]);
    })");
  const Finished compiler = runProcess(
      {PLUMBCL_HELPER, path, "k", "--emit=asm", "--width=16", "--features=+avx512f,+avx512vl,+avx512bw,+avx512dq"});
  ASSERT_EQ(compiler.status, 0) << compiler.err;
  for (const char* text : {"%zmm", "{%k", "vscatterdps"}) EXPECT_NE(compiler.out.find(text), std::string::npos) << text;
}

}  // namespace
}  // namespace plumbcl::test
