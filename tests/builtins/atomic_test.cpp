#include <gmock/gmock.h>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

constexpr size_t kItems = 1000;
const Shape kShape{.global = kItems, .local = 50};

// One work-item applies `call` to a cell that holds `before`.
struct Step {
  std::string call;
  Number before;
  Number returned;
  Number after;
};

// The cell p is in global memory, and then in local memory.
void expectSteps(const Scalar& t, const std::string& cell_type, const std::vector<Step>& steps) {
  std::string body;
  Column before, expected;
  for (const Step& step : steps) {
    body += "*cell = *in++; expected = 5; *out++ = " + step.call + "; *out++ = *cell;";
    before.push_back(t.encode(step.before));
    expected.insert(expected.end(), {t.encode(step.returned), t.encode(step.after)});
  }
  const std::string block = "{ # T* cell = #_cell; volatile # " + cell_type + "* p = (# void*)cell; " + body + "}\n";
  const std::string source =
      "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
      "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
      "kernel void k(global T* out, global const T* start, global T* global_cell, local T* local_cell) {\n"
      "T expected; global const T* in = start;\n" +
      substitute(block, "global") + "in = start;\n" + substitute(block, "local") + "}";
  for (const std::string& executor : kExecutors) {
    const Buffer<uint8_t> in(t.pack(before)), out(2 * expected.size() * t.bytes()), cell(t.bytes());
    buildFor(t, source, executor).kernel().run({.global = 1}, out, in, cell, Local{t.bytes()});
    const Column results = t.read(out);
    for (size_t i = 0; i < results.size(); ++i) {
      EXPECT_EQ(results[i], expected[i % expected.size()]) << steps[i / 2 % steps.size()].call << executor;
    }
  }
}

class IntegerAtomics : public TypeTest {};
constexpr Scalar kAtomicIntegers[] = {kInt, kUint, kLong, kUlong};
PLUMBCL_INSTANTIATE(IntegerAtomics, kAtomicIntegers);

TEST_P(IntegerAtomics, LegacyFormsReturnTheOldValue) {
  const Scalar t = GetParam();
  std::vector<Step> steps;
  for (const std::string prefix : {"atom_", "atomic_"}) {
    if (prefix == "atomic_" && t.bits == 64) continue;
    steps.insert(steps.end(), {
                                  {prefix + "add(p, (T)2)", t.highest(), t.highest(), t.lowest() + 1},
                                  {prefix + "sub(p, (T)3)", 1, 1, -2},
                                  {prefix + "inc(p)", 7, 7, 8},
                                  {prefix + "dec(p)", 0, 0, -1},
                                  {prefix + "xchg(p, (T)9)", 4, 4, 9},
                                  {prefix + "cmpxchg(p, (T)4, (T)9)", 4, 4, 9},
                                  {prefix + "cmpxchg(p, (T)5, (T)9)", 4, 4, 4},
                                  {prefix + "min(p, (T)-1)", 4, 4, t.is_signed ? -1.0L : 4},
                                  {prefix + "max(p, (T)-1)", 4, 4, t.is_signed ? 4 : -1.0L},
                                  {prefix + "and(p, (T)6)", 12, 12, 4},
                                  {prefix + "or(p, (T)6)", 12, 12, 14},
                                  {prefix + "xor(p, (T)6)", 12, 12, 10},
                              });
  }
  expectSteps(t, t.name, steps);
}

class C11Atomics : public TypeTest {};
constexpr Scalar kAtomicNumbers[] = {kInt, kUint, kLong, kUlong, kHalf, kFloat, kDouble};
PLUMBCL_INSTANTIATE(C11Atomics, kAtomicNumbers);

TEST_P(C11Atomics, ReturnTheOldValue) {
  const Scalar t = GetParam();
  std::vector<Step> steps = {
      {"atomic_load(p)", 3, 3, 3},
      {"atomic_load_explicit(p, memory_order_acquire, memory_scope_work_group)", 3, 3, 3},
      {"(atomic_store_explicit(p, (T)8, memory_order_release), 0)", 3, 0, 8},
      {"atomic_exchange_explicit(p, (T)8, memory_order_acq_rel, memory_scope_all_devices)", 3, 3, 8},
      {"atomic_fetch_add(p, (T)8)", 3, 3, 11},
      {"atomic_fetch_sub_explicit(p, (T)8, memory_order_relaxed)", 3, 3, -5},
      {"atomic_fetch_min(p, (T)-1)", 4, 4, t.is_signed ? -1.0L : 4},
      {"atomic_fetch_max(p, (T)-1)", 4, 4, t.is_signed ? 4 : -1.0L},
  };
  if (t.bits != 16) {
    steps.insert(steps.end(), {
                                  {"(atomic_init(p, (T)8), 0)", 3, 0, 8},
                                  {"atomic_compare_exchange_strong(p, &expected, (T)9)", 5, 1, 9},
                                  {"atomic_compare_exchange_strong(p, &expected, (T)9) ? 0 : expected", 6, 6, 6},
                                  {"atomic_compare_exchange_weak_explicit(p, &expected, (T)9, memory_order_acq_rel, "
                                   "memory_order_relaxed, memory_scope_device)",
                                   5, 1, 9},
                              });
  }
  if (!t.isFloat()) {
    steps.insert(steps.end(), {{"atomic_fetch_and(p, (T)6)", 12, 12, 4},
                               {"atomic_fetch_or(p, (T)6)", 12, 12, 14},
                               {"atomic_fetch_xor(p, (T)6)", 12, 12, 10}});
  }
  expectSteps(t, std::string("atomic_") + t.name, steps);
}

TEST_P(C11Atomics, GiveEachWorkItemItsOwnTicket) {
  const Scalar t = GetParam();
  const std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    kernel void k(global int* seen, global TYPE* next) { seen[(int)atomic_fetch_add(next, (T)1)] += 1; })";
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_int> seen(kItems);
    const Buffer<uint8_t> next(t.bytes());
    buildFor(t, source, std::string(" -DTYPE=atomic_") + t.name + executor).kernel().run(kShape, seen, next);
    EXPECT_THAT(seen.read(), testing::Each(1)) << executor;
    EXPECT_EQ(t.read(next), Column{t.encode(kItems)}) << executor;
  }
}

TEST(Atomics, FlagsAndFloatExchange) {
  expectSteps(kInt, "atomic_flag",
              {{"atomic_flag_test_and_set(p)", 0, 0, 1},
               {"atomic_flag_test_and_set_explicit(p, memory_order_acquire)", 1, 1, 1},
               {"(atomic_flag_clear(p), 0)", 1, 0, 0}});
  expectSteps(kFloat, "float", {{"atomic_xchg(p, 0.25f)", 1.5, 1.5, 0.25}});
}

TEST(Atomics, CountAHistogramThroughLocalMemory) {
  const std::string source = R"(
    kernel void k(global uint* bins) {
      local uint shared[7];
      if (get_local_id(0) < 7) shared[get_local_id(0)] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&shared[get_global_id(0) * get_global_id(0) % 7]);
      mem_fence(CLK_LOCAL_MEM_FENCE);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) < 7) atomic_add(&bins[get_local_id(0)], shared[get_local_id(0)]);
    })";
  std::vector<cl_uint> expected(7);
  for (size_t i = 0; i < kItems; ++i) ++expected[i * i % 7];
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_uint> bins(expected.size());
    Program(source, executor).kernel().run(kShape, bins);
    EXPECT_EQ(bins.read(), expected) << executor;
  }
}

}  // namespace
}  // namespace plumbcl::test
