// Each transformation fires where it should, holds back where it must, can be switched off, and changes no result.
#include <gtest/gtest.h>

#include "tests/support/test_kernel.h"

namespace plumbcl::test {
namespace {

constexpr size_t kIntsPerItem = 16;

struct Example {
  std::string name;
  std::string pass;
  // The body of a kernel that has `out`, `in`, and the ids `g` and `l`.
  std::string body;
  // A local size that is no multiple of any width.
  size_t odd_size = 33;
};

std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }

TestKernel kernelOf(const Example& example) {
  return TestKernel(
      "kernel void k(global int* out, global const int* in) {\n"
      "  const int g = get_global_id(0), l = get_local_id(0), n = get_global_size(0);\n" +
          example.body + "\n}",
      "", kIntsPerItem);
}

class Fires : public testing::TestWithParam<Example> {};

TEST_P(Fires, AndKeepsTheResult) {
  const TestKernel kernel = kernelOf(GetParam());
  for (const size_t local : {GetParam().odd_size, size_t{64}}) {
    const Shape shape{.global = 5 * local, .local = local};
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output) << "local size " << local;
    EXPECT_TRUE(optimized.applied(GetParam().pass)) << optimized;
  }
}

TEST_P(Fires, UnlessSwitchedOff) {
  const TestKernel kernel = kernelOf(GetParam());
  const Shape shape{.global = 128, .local = 64};
  const Outcome optimized = kernel.runOptimized(shape, without(GetParam().pass));
  EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
  EXPECT_FALSE(optimized.applied(GetParam().pass)) << optimized;
}

INSTANTIATE_TEST_SUITE_P(
    Transformation, Fires,
    testing::Values(
        Example{"DivergentLoop", "vectorize",
                "int x = in[g], steps = 0; while (x > 1) { x /= 3; ++steps; } out[g] = steps;"},
        Example{"InnerProduct", "interleave",
                "int sum = 0; for (int i = 0; i < in[0] % 7; ++i) sum += in[i * n + g]; out[g] = sum;"},
        Example{"BoundsGuard", "speculate", "if (g < n - 13) out[g] = in[g];"},
        Example{"EdgeClamp", "speculate", "out[g] = in[max(g - 2, 0)] + in[min(g + 2, n - 1)];"},
        Example{"RowAndColumn", "speculate", "int width = 50 + in[0] % 3; out[g] = in[g % width] * in[g / width];"},
        Example{"RunTimeMask", "speculate", "out[g] = in[g & (in[0] % 2 * 32 + 31)] + in[g ^ (in[1] % 3 * 16)];"},
        Example{"Streaming", "fuse-groups", "out[g] = 3 * in[g];"},
        Example{"CudaStyleId", "global-ids",
                "int i = get_group_id(0) * get_local_size(0) + get_local_id(0); out[i] = in[i];"},
        Example{"AccumulationInMemory", "separate-buffers",
                "for (int i = 0; i < in[0] % 5 + 2; ++i) out[g] += in[g + i];"},
        Example{"RegisterTile", "unroll-private",
                "int sum[4] = {0}; for (int i = 0; i < 4; ++i) sum[i] += in[i * n + g] * i; out[g] = sum[1] - sum[3];"},
        Example{"PrivateArray", "interleave-private",
                "int a[40]; for (int i = 0; i < 38 + in[0] % 3; ++i) a[i] = g * i; out[g] = a[in[g] % 38];"},
        Example{"Structs", "bundle-accesses",
                "out[2 * g] = in[3 * g] + in[3 * g + 1]; out[2 * g + 1] = in[3 * g + 2];"},
        Example{"RowWalk", "unroll-rows",
                "int sum = 0, length = 9 + in[0] % 7; for (int i = 0; i < length; ++i) sum = 3 * sum + in[g * length + "
                "i]; out[g] = sum;"},
        Example{"Chunks", "count-trips",
                "int length = 3 + in[0] % 9, end = min((g + 1) * length, n * length - 20), sum = 0;"
                "for (int i = g * length; i < end; ++i) sum = 3 * sum + in[i]; out[g] = sum;"},
        Example{"RunFromALoadedStart", "count-trips",
                "int sum = 0; for (int i = in[g], end = i + 20 + in[0] % 9; i != end; ++i) sum = 3 * sum + i; out[g] = "
                "sum;"},
        Example{"GridStride", "interchange",
                "int sum = 0; for (int i = g; i < 15 * n + 37; i += n) sum = 3 * sum + in[i]; out[g] = sum;", 71},
        Example{"GridStrideWithAWideCounter", "interchange",
                "for (size_t i = get_global_id(0) + 5; i <= 9 * n - 70; i += get_global_size(0)) out[i] = in[i] + g;",
                71},
        Example{"RotatedGridStride", "interchange",
                "int sum = 1, i = g; if (i < 3 * n - 37) do { sum = 3 * sum + in[i]; i += n; } while (i < 3 * n - 37); "
                "out[g] = sum + i;",
                71},
        Example{
            "RotatedGridStrideThatSomeSkip", "interchange",
            "int sum = 1, i = g, end = n - 9; if (i < end) do { sum += in[i]; i += n; } while (i < end); out[g] = sum;",
            71},
        Example{"Int4", "pack-vectors",
                "int4 sum = 1; for (int i = 0; i < 2 + in[0] % 2; ++i) sum = sum * in[i] + vload4(i * n + g, in); "
                "vstore4(max(sum, 7), g, out);"},
        Example{"ThreeInARow", "pack-vectors", "for (int i = 0; i < 3; ++i) out[3 * g + i] = in[3 * g + i] / 7;"},
        Example{"VolatileIndex", "volatile-constants", "volatile int i = g; out[i] = in[i];"},
        Example{"OnlyTheFirst", "narrow-regions",
                "if (l == 0) for (int i = 0; i < in[0] % 9 + 2; ++i) out[g + i] = in[i];"},
        Example{"ManySums", "split-loops",
                "int16 a = g, b = 1, c = 2; for (int i = 0; i < 5 + in[0] % 9; ++i) { a = 3 * a + in[i * n + g] * "
                "(int16)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16); b = b * b + a.s0 + vload16(i, in); c "
                "= 5 * c + g + vload16(i, in); } vstore16(a ^ b ^ c, g, out);"},
        Example{"Stencil", "unroll-short", "for (int i = -1; i <= 1; ++i) out[g] += in[clamp(g + i, 0, n - 1)];"},
        Example{"SparseColumns", "prefetch",
                "int sum = 0; for (int i = 0; i < 9 + in[0] % 7; ++i) sum += in[in[i * n + g]]; out[g] = sum;"},
        Example{"TreeReduction", "narrow-regions", R"(
          local int s[64];
          s[l] = in[g];
          for (int gap = 16; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < gap) s[l] += s[l + gap];
          }
          barrier(CLK_LOCAL_MEM_FENCE);
          out[g] = s[0];)"},
        Example{"LocalCounter", "local-atomics", R"(
          local int count;
          if (l == 0) count = 0;
          barrier(CLK_LOCAL_MEM_FENCE);
          if (in[g] > 500) atomic_inc(&count);
          barrier(CLK_LOCAL_MEM_FENCE);
          out[g] = count;)"},
        Example{"Histogram", "tally-atomics", "atomic_add(&out[in[g] % 100], g); atomic_dec(&out[7]);"},
        Example{"HistogramBeyondTheTable", "tally-atomics", "atomic_max(&out[in[g] * 16 * n / 1000], g - 9);"}),
    testing::PrintToStringParamName());

class HoldsBack : public testing::TestWithParam<Example> {};

TEST_P(HoldsBack, AndKeepsTheResult) {
  const TestKernel kernel = kernelOf(GetParam());
  const Shape shape{.global = 192, .local = 64};
  const Outcome optimized = kernel.runOptimized(shape);
  EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
  EXPECT_FALSE(optimized.applied(GetParam().pass)) << optimized;
}

INSTANTIATE_TEST_SUITE_P(
    Transformation, HoldsBack,
    testing::Values(
        Example{"GuardAfterAWrite", "speculate", "out[g] += 1; if (g < in[0] % 100) out[n + g] = 2;"},
        Example{"BoundaryThatALoopSweeps", "speculate",
                "int sum = 0; for (int i = 0; i < n; ++i) if (i != g) sum += in[i]; out[g] = sum;"},
        Example{"DivisorThatALoopSweeps", "speculate",
                "int count = 0; for (int d = 1; d < in[0] % 50; ++d) count += g % d; out[g] = count;"},
        Example{"TriangularLoop", "count-trips",
                "int sum = 0; for (int i = g; i < n; ++i) sum += in[i]; out[g] = sum;"},
        Example{"GridLoopWithABreak", "interchange",
                "for (int i = g; i < 9 * n; i += n) { if (in[i] < 100) break; out[i] = 1; }"},
        Example{"GridLoopThatSomeSkip", "interchange",
                "if (in[g] > 500) for (int i = g; i < 9 * n; i += n) out[i] = 1;"},
        Example{"GridLoopInACycleWithTwoEntries", "interchange", R"(
          local int t[64];
          int sum = 0, rounds = 1 + l % 2;
          if (in[0] < 0) goto second;
          first: sum += 1;
          second: for (int i = g; i < 4 * n; i += n) sum += in[i];
          if (--rounds > 0) goto first;
          t[l] = sum;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[g] = t[63 - l];)"},
        Example{"CopyThroughALoadedPointer", "separate-buffers", R"(
          global ulong* table = (global ulong*)(out + 2 * n);
          table[g] = (ulong)out;
          barrier(CLK_GLOBAL_MEM_FENCE);
          __builtin_memmove((global int*)table[g] + g, in + g, 4 + (in[0] < 0));
          table[g] = 0;)"},
        Example{"Swizzle", "pack-vectors", "vstore4(vload4(g, in).yxzw + 1, g, out);"},
        Example{"ScaleOfItsOwn", "pack-vectors", "vstore4(vload4(g, in) * g, g, out);"},
        Example{"DifferentScales", "pack-vectors", "vstore4(vload4(g, in) * (int4)(3, 5, 7, 9), g, out);"},
        Example{"ComponentIsUsedAlone", "pack-vectors",
                "int4 v = vload4(g, in) * 3; vstore4(v, g, out); out[4 * n + g] = v.y;"},
        Example{"VectorsOfSomeWorkItems", "pack-vectors", "if (in[g] > 500) vstore4(vload4(g, in) + 1, g, out);"},
        Example{"VolatileCounter", "volatile-constants", "volatile int i = 0; while (i < 9) ++i; out[g] = i;"},
        Example{"LocalId", "fuse-groups", "out[g] = l;"},
        Example{"BothSidesWrite", "narrow-regions", "if (l < 5) out[g] = in[g]; else out[n + g] = 1;"},
        Example{"ResultIsUsed", "tally-atomics", "if (atomic_inc(&out[g]) != 0) atomic_inc(&out[g]);"},
        Example{"MixedOperations", "tally-atomics", "atomic_add(&out[g], 5); atomic_min(&out[g], 3);"},
        Example{"BufferIsAlsoWritten", "tally-atomics", "atomic_add(&out[g], 5); out[g] *= 2;"},
        Example{"RetryLoop", "vectorize",
                "int seen; do seen = out[0]; while (atomic_cmpxchg(&out[0], seen, seen + in[g]) != seen);"}),
    testing::PrintToStringParamName());

TEST(RoundedRange, RemovesOnlyTheLoopsOwnStep) {
  const std::string name = "_ZTSN4sycl3_V16detail18RoundedRangeKernelIiEE";
  const auto run = [&](const std::string& options) {
    const Program program("kernel void " + name + R"((global int* out, ulong end) {
      for (size_t i = get_global_id(0); i < end; i += get_global_size(0)) out[i] = VALUE;
    })",
                          options);
    const Buffer<cl_int> out(64);
    const bool applied = program.kernel(name).run({.global = 64}, out, cl_ulong{50}).applied("rounded-range");
    const std::vector<cl_int> values = out.read();
    return std::tuple(applied, values[49], values[50]);
  };
  EXPECT_EQ(run("-DVALUE=i"), std::tuple(true, 49, 0));
  EXPECT_EQ(run("-DVALUE=i" + without("rounded-range")), std::tuple(false, 49, 0));
  EXPECT_EQ(run("-DVALUE=i+get_global_size(0)"), std::tuple(false, 49 + 64, 0));
}

TEST(WalkColumns, KeepsTheOrderOfWorkItemsThatWait) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int x = get_global_id(0), y = get_global_id(1), id = 8 * y + x;
      int tries = 0;
      if (id > 0) while (atomic_add(&out[id - 1], 0) == 0 && ++tries < 1000);
      out[64 + 8 * x + y] = in[id] + tries;
      atomic_xchg(&out[id], 1);
    })",
                          "", 2);
  const Shape shape{{8, 8}, {8, 8}};
  EXPECT_EQ(kernel.runOptimized(shape).output, kernel.runReference(shape).output);
}

TEST(TileRows, SharesTheLoadsOfAMatrixProduct) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0) - 3;
      if (x >= n || y >= get_global_size(1) - 2) return;
      int sum = 0;
      for (int i = 0; i < 5 + in[0] % 3; ++i) sum += in[y * 7 + i] * in[i * n + x];
      out[y * n + x] += sum;
    })");
  for (const Sizes& local : {Sizes{16, 16}, Sizes{8, 7}, Sizes{50, 3}, Sizes{9, 1}}) {
    const Shape shape{.global = {5 * local[0], 23 * local[1]}, .local = local};
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
    EXPECT_TRUE(optimized.applied("tile-rows")) << optimized;
    EXPECT_FALSE(kernel.runOptimized(shape, without("tile-rows")).applied("tile-rows"));
  }
}

TEST(TileRows, KeepsEachRowsValuesAcrossBarriers) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      local int a[18][20];
      const int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
      int sum = in[at];
      for (int round = 0; round < 2 + in[0] % 2; ++round) {
        a[y][x] = sum % 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 6 + in[1] % 2; ++i) sum += a[y][i] * a[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[at] = sum;
    })");
  for (const Sizes& local : {Sizes{16, 16}, Sizes{8, 8}, Sizes{20, 18}}) {
    const Shape shape{.global = {2 * local[0], 2 * local[1]}, .local = local};
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
    EXPECT_EQ(kernel.runOptimized(shape, kGeneric).output, optimized.output);
    EXPECT_TRUE(optimized.applied("tile-rows")) << optimized;
  }
}

TEST(SwapDimensions, FollowsTheConsecutiveIndex) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int row = get_global_id(0) - get_global_offset(0), column = get_global_id(1) - get_global_offset(1);
      const int n = get_global_size(1), plane = get_global_id(2) * get_global_size(0) * n;
      if (row == 0 || column >= n - 2) return;
      int sum = in[row * n + max(column - 1, 0)];
      for (int i = 0; i < 2 + in[0] % 2; ++i) sum += in[row * n + i] * in[i * n + column];
      out[plane + row * n + column] += sum;
    })");
  for (const Shape& shape : {Shape{{48, 96}, {16, 16}}, Shape{{21, 70, 2}, {7, 1, 1}}, Shape{{33, 1100}, {}, {5, 3}},
                             Shape{{64, 5}, {32, 5}}}) {
    const std::vector<cl_int> expected = kernel.runReference(shape).output;
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, expected);
    EXPECT_TRUE(optimized.applied("swap-dimensions")) << optimized;
    for (const std::string& tuning : {without("tile-rows"), without("swap-dimensions"), atWidth(1), kCheckShapes}) {
      EXPECT_EQ(kernel.runOptimized(shape, tuning).output, expected) << "with" << tuning;
    }
  }
}

TEST(SwapDimensions, FollowsTheLastIndexOfACube) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int at = (get_global_id(0) * get_global_size(1) + get_global_id(1)) * get_global_size(2) + get_global_id(2);
      out[at] += in[at] + get_global_id(1);
    })");
  for (const Shape& shape : {Shape{{8, 12, 40}, {4, 4, 4}}, Shape{{7, 5, 301}, {}}, Shape{{70, 3}, {}}}) {
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
    EXPECT_TRUE(optimized.applied("swap-dimensions")) << optimized;
  }
}

TEST(SwapDimensions, TurnsAGroupThatHasBarriers) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      local int a[12][20], b[12][20];
      const int y = get_local_id(0), x = get_local_id(1), at = get_global_id(0) * get_global_size(1) + get_global_id(1);
      int sum = in[at];
      for (int round = 0; round < 2 + in[0] % 2; ++round) {
        a[y][x] = sum;
        b[y][x] = in[at] + round;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < get_local_size(0); ++k) sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[at] = sum;
    })");
  for (const Shape& shape : {Shape{{24, 32}, {12, 16}}, Shape{{15, 38}, {5, 19}}, Shape{{6, 16}, {2, 8}}}) {
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
    EXPECT_TRUE(optimized.applied("swap-dimensions")) << optimized;
  }
}

TEST(WalkColumns, TransposesInBlocks) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      const int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0) - 3, h = get_global_size(1) - 1;
      if (x < w && y < h) out[x * h + y] = in[y * w + x];
    })");
  for (const Shape& shape : {Shape{{48, 96}, {16, 16}}, Shape{{21, 70}, {7, 1}}, Shape{{100, 37}, {}}}) {
    const Outcome optimized = kernel.runOptimized(shape);
    EXPECT_EQ(optimized.output, kernel.runReference(shape).output);
    EXPECT_TRUE(optimized.applied("walk-columns")) << optimized;
    EXPECT_FALSE(kernel.runOptimized(shape, without("walk-columns")).applied("walk-columns"));
  }
}

TEST(Interchange, KeepsEachWorkItemsStepsWhenCountersWrap) {
  for (const std::string type : {"int", "uint", "long"}) {
    const TestKernel kernel("typedef " + type + R"( T;
      kernel void k(global int* out, global const int* in) {
        local int s[128];
        const T end = get_global_offset(0) + in[0] % 3 + 150;
        int sum = 0;
        for (T i = get_global_id(0); i < end; i += get_global_size(0)) sum = 3 * sum + in[i & 255];
        s[get_local_id(0)] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0) - get_global_offset(0)] = s[get_local_size(0) - 1 - get_local_id(0)];
      })",
                            "", 4);
    // The second group straddles 2^31, and 2^32.
    for (const size_t offset : {size_t{0}, (size_t{1} << 31) - 100, (size_t{1} << 32) - 100}) {
      const Shape shape{.global = 128, .local = 64, .offset = offset};
      const Outcome optimized = kernel.runOptimized(shape);
      EXPECT_EQ(optimized.output, kernel.runReference(shape).output) << type << " from " << offset;
      EXPECT_TRUE(optimized.applied("interchange")) << optimized;
    }
  }
}

TEST(UnrollPrivate, FollowsATriangularNest) {
  const TestKernel kernel(R"(
    kernel void k(global int* out, global const int* in) {
      int v[6];
      for (int i = 0; i < 6; ++i) v[i] = in[i * get_global_size(0) + get_global_id(0)];
      for (int i = 0; i < 3; ++i)
        for (int j = i + 1; j < 6; ++j)
          if (v[j] < v[i]) { int less = v[j]; v[j] = v[i]; v[i] = less; }
      out[get_global_id(0)] = v[2];
    })",
                          "", 6);
  const Outcome optimized = kernel.runOptimized({.global = 100});
  EXPECT_EQ(optimized.output, kernel.runReference({.global = 100}).output);
  EXPECT_FALSE(optimized.applied("interleave-private")) << "the array should be in registers\n" << optimized;
}

TEST(Division, IsExactForEveryUnsignedMagnitude) {
  std::vector<cl_uint> edges;
  for (int bit = 0; bit < 32; ++bit)
    edges.insert(edges.end(), {(1U << bit) + 1, 1U << bit, (2U << bit) - 1, ~0U / 3 >> bit | 1});
  const Buffer<cl_uint> in(edges);
  const Buffer<cl_uint> out(2 * edges.size() * edges.size());
  Program(R"(
    kernel void k(global uint* out, global const uint* in) {
      const uint x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
      out[y * n + x] = in[x] / in[y];
      out[(n + y) * n + x] = in[y] / in[x];
    })",
          without("swap-dimensions") + atWidth(8))
      .kernel()
      .run({.global = {edges.size(), edges.size()}}, out, in);
  const std::vector<cl_uint> quotients = out.read();
  for (size_t at = 0, n = edges.size(); at < n * n; ++at) {
    ASSERT_EQ(quotients[at], edges[at % n] / edges[at / n]) << edges[at % n] << " / " << edges[at / n];
    ASSERT_EQ(quotients[n * n + at], edges[at / n] / edges[at % n]) << edges[at / n] << " / " << edges[at % n];
  }
}

TEST(SeparateBuffers, HoldsBackWhenOneBufferIsPassedTwice) {
  const Buffer<int> both(std::vector<int>(64, 1));
  const Program program(R"(
    kernel void k(global int* to, global int* from, int rounds) {
      for (int i = 0; i < rounds; ++i) to[get_global_id(0)] += from[get_global_id(0)];
    })");
  EXPECT_FALSE(program.kernel().run({.global = 64}, both, both, 5).applied("separate-buffers"));
  EXPECT_EQ(both.read(), std::vector<int>(64, 32));
}

}  // namespace
}  // namespace plumbcl::test
