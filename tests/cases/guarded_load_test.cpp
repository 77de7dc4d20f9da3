// Loads and stores behind `if (i < n)` touch nothing past n, in groups of 128 that reach beyond it. Guard pages catch
// an access that crosses a page; valgrind catches the rest, down to a vector that is only partly outside.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "tests/cases/variants.h"

namespace plumbcl::test {
namespace {

constexpr size_t kGroup = 128;

// Small whole numbers, so that every type holds the answers exactly.
constexpr const char* kSource = R"(
  #define KERNELS(T)                                                              \
    kernel void twice_##T(global T* out, global const T* in, int n) {             \
      int i = get_global_id(0);                                                   \
      if (i < n) out[i] = in[i] + in[n - 1 - i];                                  \
    }
  KERNELS(uchar) KERNELS(short) KERNELS(int) KERNELS(long) KERNELS(float) KERNELS(double) KERNELS(float4)

  kernel void twice_interleaved(global float* out, global const float* in, int n) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i >= n) return;
    for (int k = 0; k < 3; ++k) out[3 * i + k] = in[3 * i + k] + in[3 * (n - 1 - i) + k];
  }

  kernel void twice_through_tile(global int* out, global const int* in, int n) {
    local int tile[128];
    size_t i = get_global_id(0), l = get_local_id(0);
    tile[127 - l] = i < n ? in[i] + in[n - 1 - i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) out[i] = tile[127 - l];
  })";

enum class Memory { GuardedAfter, GuardedBefore, Heap };

template <typename T>
std::vector<T> runKernel(const Kernel& kernel, std::vector<T> values, int n, Memory memory) {
  const Shape shape{.global = (n + kGroup - 1) / kGroup * kGroup, .local = kGroup};
  if (memory != Memory::Heap) {
    const Guard guard = memory == Memory::GuardedAfter ? Guard::After : Guard::Before;
    const Buffer<T> out(values.size(), guard);
    kernel.run(shape, out, Buffer<T>(values, guard), n);
    return out.read();
  }
  const auto lend = [](std::vector<T>& host) {
    cl_int code = CL_SUCCESS;
    OwnedMemory buffer(
        clCreateBuffer(session().context, CL_MEM_USE_HOST_PTR, host.size() * sizeof(T), host.data(), &code));
    check(code, "clCreateBuffer");
    return buffer;
  };
  // Not read back: the answer can be right only if the kernel ran on these very blocks, which valgrind watches.
  std::vector<T> out(values.size());
  kernel.run(shape, lend(out).get(), lend(values).get(), n);
  return out;
}

template <typename T>
void checkKernel(const Program& program, const std::string& name, int lanes, Memory memory) {
  const Kernel kernel = program.kernel("twice_" + name);
  for (const int n : {1, 3, 7, 8, 31, 33, 100, 127, 128, 129, 250, 1001}) {
    std::vector<T> values(n * lanes);
    for (size_t at = 0; at < values.size(); ++at) values[at] = at * 7 % 101;
    std::vector<T> expected(values.size());
    for (int at = 0; at < n * lanes; ++at)
      expected[at] = values[at] + values[(n - 1 - at / lanes) * lanes + at % lanes];
    EXPECT_EQ(runKernel(kernel, values, n, memory), expected) << name << ", n = " << n;
  }
}

void checkKernels(const Variant& variant, Memory memory) {
  const Program program(kSource, variant.options);
  checkKernel<cl_uchar>(program, "uchar", 1, memory);
  checkKernel<cl_short>(program, "short", 1, memory);
  checkKernel<cl_int>(program, "int", 1, memory);
  checkKernel<cl_long>(program, "long", 1, memory);
  checkKernel<float>(program, "float", 1, memory);
  checkKernel<double>(program, "double", 1, memory);
  checkKernel<float>(program, "float4", 4, memory);
  checkKernel<float>(program, "interleaved", 3, memory);
  checkKernel<cl_int>(program, "through_tile", 1, memory);
}

class GuardedLoad : public testing::TestWithParam<Variant> {};

TEST_P(GuardedLoad, StopsAtGuardPages) {
  checkKernels(GetParam(), Memory::GuardedAfter);
  checkKernels(GetParam(), Memory::GuardedBefore);
}

TEST_P(GuardedLoad, WorksOnHeapBlocks) { checkKernels(GetParam(), Memory::Heap); }

INSTANTIATE_TEST_SUITE_P(, GuardedLoad, testing::ValuesIn(everyVariant()), testing::PrintToStringParamName());

// Runs the heap tests of this very program again, under valgrind.
void execUnderValgrind() {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  const char* filter = fullRun() ? "--gtest_filter=*WorksOnHeapBlocks/*-*/reference"
                                 : "--gtest_filter=*WorksOnHeapBlocks/default:*WorksOnHeapBlocks/generic";
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execlp("valgrind", "valgrind", "--partial-loads-ok=no", "--error-exitcode=3", "--default-suppressions=no",
         self.c_str(), filter, nullptr);
  std::perror("valgrind");
}

TEST(GuardedLoadDeathTest, IsCleanUnderValgrind) {
  EXPECT_EXIT(execUnderValgrind(), testing::ExitedWithCode(0),
              "PASSED  . [1-9] tests.*ERROR SUMMARY: 0 errors from 0 contexts .suppressed: 0 from 0");
}

}  // namespace
}  // namespace plumbcl::test
