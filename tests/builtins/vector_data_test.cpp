#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

class VectorData : public TypeTest {};
PLUMBCL_INSTANTIATE(VectorData, kScalars);

// The vectors start one element into their buffers and end at a guard page.
TEST_P(VectorData, TouchesExactlyItsElementsAtAnyAlignment) {
  const Scalar t = GetParam();
  constexpr size_t kItems = 19;
  const std::vector<unsigned> some_widths = {t.is_signed ? 3 : 128 / t.bits};
  for (unsigned width : fullRun() ? std::vector<unsigned>{2, 3, 4, 8, 16} : some_widths) {
    const std::string source = substitute(R"(
      kernel void k(global T* out, global const T* in, local T* shared) {
        const int i = get_global_id(0);
        T own[# + 1];
        vstore#(vload#(i, in + 1), 0, own + 1);
        vstore#(vload#(0, own + 1), i, shared + 1);
        vstore#(vload#(-1, shared + 1 + (i + 1) * #), i, out + 1);
      })",
                                          std::to_string(width));
    Column values = t.sample(kItems * width + 1, width);
    const Buffer<uint8_t> in(t.pack(values), Guard::After);
    values[0] = 0;
    for (const std::string& executor : kExecutors) {
      const Buffer<uint8_t> out(in.size(), Guard::After);
      buildFor(t, source, executor).kernel().run({.global = kItems, .local = kItems}, out, in, Local{in.size()});
      EXPECT_EQ(t.read(out), values) << "width " << width << executor;
    }
  }
}

TEST(HalfData, LoadsEveryValue) {
  Column halves(1 << 16);
  for (size_t i = 0; i < halves.size(); ++i) halves[i] = i;
  const Buffer<uint8_t> in(kHalf.pack(halves), Guard::After);
  const std::string source = R"(
    kernel void k(global float* out, constant half* in) {
      const size_t i = get_global_id(0);
      vstore8(vload_half8(2 * i, in), 2 * i, out);
      vstore3(vloada_half3(4 * i + 2, in), 0, out + 16 * i + 8);
      out[16 * i + 11] = vload_half(16 * i + 11, in);
      out[16 * i + 12] = vloada_half2(8 * i + 6, in).x;
      vstore3(vload_half3(1, in + 16 * i + 10), 0, out + 16 * i + 13);
    })";
  for (const std::string& executor : kExecutors) {
    const Buffer<uint8_t> out(halves.size() * kFloat.bytes());
    Program(source, executor).kernel().run({.global = halves.size() / 16}, out, in);
    const Column floats = kFloat.read(out);
    for (uint64_t half : halves) ASSERT_TRUE(isClose(kFloat, floats[half], kHalf.decode(half), 0)) << half << executor;
  }
}

// Each work-item stores a scalar, then three values unaligned, then three aligned, which leaves its last element alone.
void expectRoundedStores(const Scalar& t, const NamedRounding& rounding, const std::string& executor) {
  const std::string source = substitute(R"(
    kernel void k(global half* out, global const T* in) {
      const size_t i = get_global_id(0);
      vstore_half#(in[8 * i], 8 * i, out);
      vstore_half3#(vload3(0, in + 8 * i + 1), 0, out + 8 * i + 1);
      vstorea_half3#(vload3(0, in + 8 * i + 4), 2 * i + 1, out);
    })",
                                        rounding.suffix);
  const Column values = Operands(t).columns[0];
  const Buffer<uint8_t> in(t.pack(values)), out((values.size() - 1) * kHalf.bytes());
  Program(source, std::string("-DT=") + t.name + executor).kernel().run({.global = values.size() / 8}, out, in);
  const Column halves = kHalf.read(out);
  for (size_t i = 0; i < halves.size(); ++i) {
    const uint64_t expected = i % 8 == 7 ? 0 : kHalf.encode(t.decode(values[i]), rounding.mode);
    ASSERT_TRUE(kHalf.same(halves[i], expected)) << t << rounding.suffix << " of " << t.decode(values[i]) << executor;
  }
}

TEST(HalfData, StoresRoundOnce) {
  for (const Scalar& t : {kFloat, kDouble}) {
    for (const std::string& executor : kExecutors) {
      expectRoundedStores(t, {"", Rounding::NearestEven}, executor);
      for (const NamedRounding& rounding : kRoundings) expectRoundedStores(t, rounding, executor);
    }
  }
}

// Each group copies in and out, plainly and with a stride, and between them reads what other work-items copied.
TEST(AsyncCopies, AreSharedByTheGroup) {
  const std::string source = R"(
    kernel void k(global T* out, global const T* in, local T* a, local T* b, int count) {
      const size_t first = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * count;
      prefetch(in + 2 * first, count);
      event_t event = async_work_group_strided_copy(a, in + 2 * first, count, 2, 0);
      event = async_work_group_copy(b, in + first, count, event);
      wait_group_events(1, &event);
      if (get_local_id(0) + get_local_id(1) == 0) {
        for (int i = 0; i < count; ++i) b[i] += a[count - 1 - i];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      event_t events[2] = {async_work_group_copy(out + 3 * first, b, count, 0),
                           async_work_group_strided_copy(out + 3 * first + count, a, count, 2, 0)};
      wait_group_events(2, events);
    })";
  constexpr size_t kCount = 37, kGroups = 2;
  for (const auto& [type, step] : {std::pair<std::string, size_t>{"int", 1}, {"int3", 4}}) {
    std::vector<cl_int> values((2 * kCount * kGroups - 1) * step);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i % step == 3 ? 0 : static_cast<cl_int>(i);
    std::vector<cl_int> expected((3 * kCount * kGroups - 1) * step);
    for (size_t n = 0; n < kGroups * kCount * step; ++n) {
      const size_t first = n / step / kCount * kCount, i = n / step % kCount, c = n % step;
      expected[(3 * first + i) * step + c] =
          values[(first + i) * step + c] + values[2 * (first + kCount - 1 - i) * step + c];
      expected[(3 * first + kCount + 2 * i) * step + c] = values[2 * (first + i) * step + c];
    }
    const Buffer<cl_int> in(values, Guard::After);
    const std::string define = "-DT=" + type;
    const Local shared{kCount * step * sizeof(cl_int)};
    for (const std::string& executor : kExecutors) {
      for (const Shape& shape : {Shape{.global = {10, 3}, .local = {5, 3}}, Shape{.global = 128, .local = 64}}) {
        const Buffer<cl_int> out(expected.size(), Guard::After);
        Program(source, define + executor).kernel().run(shape, out, in, shared, shared, cl_int{kCount});
        std::vector<cl_int> results = out.read();
        for (size_t i = 3; step == 4 && i < results.size(); i += 4) results[i] = 0;
        EXPECT_EQ(results, expected) << type << executor;
      }
    }
  }
}

}  // namespace
}  // namespace plumbcl::test
