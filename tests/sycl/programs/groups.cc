// Reductions, group and sub-group algorithms, and atomics.
#include <numeric>

#include "checks.h"

constexpr size_t kCount = 256;
constexpr size_t kGroup = 64;

// Each work-item puts its results in a row of its own.
template <size_t kResults, typename Kernel, typename Model>
void expectRows(Kernel kernel, Model model) {
  using Row = std::array<double, kResults>;
  const Shared<Row> rows(kCount);
  queue().parallel_for(sycl::nd_range<1>(kCount, kGroup),
                       [=, rows = rows.get()](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
                         const auto results = kernel(item, int(item.get_global_id(0)));
                         static_assert(std::tuple_size_v<decltype(results)> == kResults);
                         rows[item.get_global_id(0)] = std::apply([](auto... x) { return Row{double(x)...}; }, results);
                       });
  for (int i = 0; i < int{kCount}; ++i) {
    const Row wanted = std::apply([](auto... x) { return Row{double(x)...}; }, model(i));
    expectEach(rows[i], kResults, [&](size_t r) { return wanted[r]; }, "work-item " + std::to_string(i) + "'s result");
  }
}

int sum(int first, int end) { return (first + end - 1) * (end - first) / 2; }

void treeReduction() {
  const Shared<int> sums(kCount / kGroup);
  queue().submit([&](sycl::handler& handler) {
    sycl::local_accessor<int> partial(kGroup, handler);
    handler.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=, sums = sums.get()](sycl::nd_item<1> item) {
      const size_t me = item.get_local_id(0);
      partial[me] = item.get_global_id(0);
      for (size_t half = kGroup / 2; half > 0; half /= 2) {
        item.barrier(sycl::access::fence_space::local_space);
        if (me < half) partial[me] += partial[me + half];
      }
      if (me == 0) sums[item.get_group(0)] = partial[0];
    });
  });
  expectEach(sums, kCount / kGroup, [](int group) { return sum(group * kGroup, (group + 1) * kGroup); });
}

struct Extent {
  int low = 1000, high = -1000;
};

void reductions() {
  const Shared<float> total(1);
  const Shared<long> largest(1);
  const Shared<double> fractions(1);
  const Shared<Extent> extent(1);
  const Shared<int> bins(4);
  queue().parallel_for(sycl::nd_range<1>(kCount, kGroup), sycl::reduction(total.get(), sycl::plus<>()),
                       [](sycl::nd_item<1> item, auto& reducer) { reducer += item.get_global_id(0); });
  queue().parallel_for(sycl::range(5003), sycl::reduction(largest.get(), sycl::maximum<>()),
                       sycl::reduction(fractions.get(), sycl::plus<>()), [](sycl::id<1> i, auto& most, auto& all) {
                         most.combine(i[0] * 7 % 5003);
                         all += 0.25;
                       });
  const auto widen = [](Extent a, Extent b) { return Extent{std::min(a.low, b.low), std::max(a.high, b.high)}; };
  queue().parallel_for(sycl::range(300), sycl::reduction(extent.get(), Extent(), widen),
                       [](sycl::id<1> i, auto& reducer) { reducer.combine({int(i) - 5, int(i)}); });
  queue().parallel_for(sycl::range(1000), sycl::reduction(sycl::span<int, 4>(bins.get(), 4), sycl::plus<>()),
                       [](sycl::id<1> i, auto& reducer) { ++reducer[i % 4]; });
  expectEach(bins, 4, [](int) { return 250; });
  expect(total[0], sum(0, kCount), "the sum");
  expect(largest[0], 5002, "the maximum");
  expect(fractions[0], 5003 * 0.25, "the sum of quarters");
  expect(extent[0].low * 1000 + extent[0].high, -5000 + 299, "the extent");
}

// The same algorithms serve work-groups and sub-groups.
template <int kSize, typename Choose>
void expectAlgorithms(Choose choose) {
  expectRows<20>(
      [=](sycl::nd_item<1> item, int i) {
        const auto group = choose(item);
        return std::tuple(sycl::reduce_over_group(group, i, sycl::plus<>()),
                          sycl::reduce_over_group(group, float(i), sycl::maximum<>()),
                          sycl::reduce_over_group(group, -long(i), sycl::minimum<>()),
                          sycl::reduce_over_group(group, unsigned(i), sycl::maximum<>()),
                          sycl::reduce_over_group(group, i % 8 == 0 ? 2.0 : 1.0, sycl::multiplies<>()),
                          sycl::reduce_over_group(group, i % 16 == 0 ? 3 : 1, sycl::multiplies<>()),
                          sycl::reduce_over_group(group, unsigned(i), sycl::bit_or<>()),
                          sycl::reduce_over_group(group, long(i), sycl::bit_and<>()),
                          sycl::inclusive_scan_over_group(group, 1, sycl::bit_xor<>()),
                          sycl::reduce_over_group(group, i != 70, sycl::logical_and<>()),
                          sycl::exclusive_scan_over_group(group, i == 3, sycl::logical_or<>()),
                          sycl::reduce_over_group(group, short(-i), sycl::minimum<>()),
                          sycl::reduce_over_group(group, uint8_t(i), sycl::maximum<>()),
                          float(sycl::reduce_over_group(group, sycl::half(0.5f), sycl::plus<>())),
                          sycl::exclusive_scan_over_group(group, i, 5, sycl::plus<>()),
                          sycl::inclusive_scan_over_group(group, double(i), sycl::plus<>()),
                          sycl::group_broadcast(group, Extent{i, -i}, 3).high,
                          sycl::group_broadcast(group, sycl::float4(i), 2).w() + sycl::group_broadcast(group, char(1)),
                          sycl::any_of_group(group, i == 70), sycl::all_of_group(group, i != 70));
      },
      [](int i) {
        const int first = i / kSize * kSize, last = first + kSize - 1;
        const bool has_70 = first <= 70 && 70 <= last;
        return std::tuple(sum(first, last + 1), last, -last, last, 1 << kSize / 8, std::pow(3, kSize / 16), last, first,
                          (i + 1) % 2, !has_70, first == 0 && i > 3, -last, last, kSize / 2, 5 + sum(first, i),
                          sum(first, i + 1), -(first + 3), first + 3, has_70, !has_70);
      });
}

void workGroupAlgorithms() {
  expectAlgorithms<kGroup>([](sycl::nd_item<1> item) { return item.get_group(); });
}

void subGroupAlgorithms() {
  expectAlgorithms<16>([](sycl::nd_item<1> item) { return item.get_sub_group(); });
}

void broadcastInThreeDimensions() {
  const Shared<int> out(48);
  queue().parallel_for(sycl::nd_range<3>({2, 3, 8}, {2, 3, 4}), [out = out.get()](sycl::nd_item<3> item) {
    const int me = item.get_global_linear_id();
    out[me] = sycl::group_broadcast(item.get_group(), me, sycl::id(1, 2, 3));
  });
  expectEach(out, 48, [](int i) { return 24 + 16 + 3 + i % 8 / 4 * 4; });
}

void subGroupShuffles() {
  expectRows<10>(
      [](sycl::nd_item<1> item, int i) {
        const sycl::sub_group group = item.get_sub_group();
        const unsigned lane = group.get_local_linear_id();
        const int next = sycl::shift_group_left(group, i, 1);
        const double previous = sycl::shift_group_right(group, double(i), 2);
        sycl::group_barrier(group);
        return std::tuple(lane < 15 ? next : 0, lane >= 2 ? previous : 0, sycl::permute_group_by_xor(group, long(i), 5),
                          sycl::select_from_group(group, uint8_t(i), 15 - lane),
                          sycl::select_from_group(group, sycl::int3(0, 0, i), 4).z(),
                          sycl::permute_group_by_xor(group, Extent{0, i}, 1).high,
                          float(sycl::permute_group_by_xor(group, sycl::half(i), 2)),
                          sycl::ext::oneapi::group_ballot(group, i % 4 == 0).count(), group.get_group_linear_id(),
                          group.get_local_linear_range() + group.get_max_local_range()[0] + group.get_group_range()[0]);
      },
      [](int i) {
        return std::tuple(i % 16 < 15 ? i + 1 : 0, i % 16 >= 2 ? i - 2 : 0, i ^ 5, i ^ 15, i / 16 * 16 + 4, i ^ 1,
                          i ^ 2, 4, i % kGroup / 16, 36);
      });
}

void jointAlgorithms() {
  const Shared<int> in(150, [](size_t i) { return i; }), scanned(150), results(3);
  queue().parallel_for(sycl::nd_range<1>(kGroup, kGroup),
                       [in = in.get(), scanned = scanned.get(), results = results.get()](sycl::nd_item<1> item) {
                         const auto group = item.get_group();
                         sycl::joint_exclusive_scan(group, in, in + 150, scanned, sycl::plus<>());
                         const int total = sycl::joint_reduce(group, in, in + 150, 1, sycl::plus<>());
                         const bool any = sycl::joint_any_of(group, in, in + 150, [](int x) { return x == 149; });
                         const bool none = sycl::joint_none_of(group, in, in + 150, [](int x) { return x < 0; });
                         if (group.leader()) results[0] = total, results[1] = any, results[2] = none;
                       });
  expectEach(scanned, 150, [](int i) { return sum(0, i); });
  expectEach(results, 3, [](int i) { return i == 0 ? 1 + sum(0, 150) : 1; });
}

template <typename T, auto kSpace = sycl::access::address_space::generic_space>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device, kSpace>;

template <typename T>
void expectAtomics() {
  const Shared<T> values(8);
  values[3] = 1000;
  queue().submit([&](sycl::handler& handler) {
    sycl::local_accessor<T> tally(1, handler);
    handler.parallel_for(sycl::nd_range<1>(kCount, kGroup), [=, values = values.get()](sycl::nd_item<1> item) {
      using enum sycl::access::address_space;
      const T me = item.get_global_id(0);
      Atomic<T, global_space>(values[0]).fetch_add(me);
      Atomic<T>(values[1]).fetch_sub(1, sycl::memory_order::acq_rel);
      Atomic<T>(values[2]).fetch_max(me);
      Atomic<T>(values[3]).fetch_min(me + 7);
      const Atomic<T> counter(values[4]);
      for (T seen = counter.load(); !counter.compare_exchange_weak(seen, seen + 2);) continue;
      Atomic<T>(values[5]) += Atomic<T>(values[6]).exchange(1);

      const Atomic<T, local_space> own(tally[0]);
      if (item.get_group().leader()) own.store(0);
      sycl::group_barrier(item.get_group());
      own += 1;
      sycl::atomic_fence(sycl::memory_order::seq_cst, sycl::memory_scope::work_group);
      sycl::group_barrier(item.get_group());
      if (item.get_group().leader()) Atomic<T>(values[7]) += own.load();
    });
  });
  const T wanted[] = {T(sum(0, kCount)), T(-T(kCount)), 255, 7, 2 * kCount, kCount - 1, 1, kCount};
  expectEach(values, 8, [&](int i) { return wanted[i]; });
}

void integerAtomics() {
  expectAtomics<int>();
  expectAtomics<unsigned long>();
  const Shared<unsigned> bits(3);
  const Shared<int*> cursor(1);
  bits[1] = ~0U;
  queue().parallel_for(31, [bits = bits.get(), cursor = cursor.get()](sycl::id<1> i) {
    Atomic<unsigned>(bits[0]).fetch_or(1U << i);
    Atomic<unsigned>(bits[1]).fetch_and(~(1U << i));
    Atomic<unsigned>(bits[2]).fetch_xor(6);
    Atomic<int*>(cursor[0]).fetch_add(1);
  });
  expectEach(bits, 3, [](int i) { return std::array{0x7fffffffU, 0x80000000U, 6U}[i]; });
  expect(reinterpret_cast<uintptr_t>(cursor[0]), 31 * sizeof(int), "the pointer");
}

void floatAtomics() {
  expectAtomics<float>();
  expectAtomics<double>();
}

int main(int argc, char** argv) {
  return runChecks(argc, argv,
                   {CHECK(treeReduction), CHECK(reductions), CHECK(workGroupAlgorithms), CHECK(subGroupAlgorithms),
                    CHECK(broadcastInThreeDimensions), CHECK(subGroupShuffles), CHECK(jointAlgorithms),
                    CHECK(integerAtomics), CHECK(floatAtomics)});
}
