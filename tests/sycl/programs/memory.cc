// Unified shared memory, buffers, kernel arguments, specialisation constants and output.
#include <numeric>
#include <vector>

#include "checks.h"

namespace oneapi = sycl::ext::oneapi;

void sharedMemory() {
  // DPC++ rounds such a range up, and wraps the kernel in a loop.
  constexpr size_t kCount = 10'007;
  const Shared<float> x(kCount, [](size_t i) { return i; }), y(kCount, [](size_t) { return 1; });
  queue().parallel_for(kCount, [x = x.get(), y = y.get()](sycl::id<1> i) { y[i] += 2 * x[i]; });
  expectEach(y, kCount, [](size_t i) { return 2 * i + 1; });
}

void hostAndDeviceMemory() {
  constexpr size_t kCount = 300;
  int* host = sycl::malloc_host<int>(kCount, queue());
  int* device = sycl::aligned_alloc_device<int>(4096, kCount, queue());
  expect(reinterpret_cast<uintptr_t>(device) % 4096, 0, "the misalignment");
  expect(sycl::get_pointer_type(device + 5, queue().get_context()) == sycl::usm::alloc::device, true, "the kind");
  expect(sycl::get_pointer_type(&host, queue().get_context()) == sycl::usm::alloc::unknown, true, "the stack's kind");
  expect(sycl::get_pointer_device(device, queue().get_context()) == queue().get_device(), true, "the device");
  queue().fill(device, 7, kCount);
  queue().memset(device, 0, 10 * sizeof(int));
  queue().prefetch(device, kCount);
  queue().mem_advise(device, kCount, 0);
  queue().parallel_for(kCount, [=](sycl::item<1> item) { device[item] += item.get_linear_id(); });
  queue().copy(device, host, kCount);
  expectEach(host, kCount, [](size_t i) { return i + (i < 10 ? 0 : 7); });
  sycl::free(device, queue());
  sycl::free(host, queue());
}

void tableOfRows() {
  constexpr size_t kRows = 9, kColumns = 37;
  const Shared<int*> rows(kRows, [](size_t) { return sycl::malloc_shared<int>(kColumns, queue()); });
  queue().parallel_for(sycl::range(kRows, kColumns),
                       [rows = rows.get()](sycl::id<2> at) { rows[at[0]][at[1]] = at[0] * 100 + at[1]; });
  for (size_t row = 0; row < kRows; ++row) {
    expectEach(rows[row], kColumns, [&](size_t i) { return row * 100 + i; });
    sycl::free(rows[row], queue());
  }
}

struct View {
  char tag;
  double* data;
  short strides[3];
  bool negate;
  sycl::float3 weights;
};

void structsByValue() {
  const Shared<double> out(24);
  const View view{'a', out.get(), {12, 4, 1}, true, {1, 2, 3}};
  const std::array<int, 5> table{5, 6, 7, 8, 9};
  const bool twice = true;
  queue().parallel_for(sycl::range(2, 3, 4), [=](sycl::id<3> at) {
    size_t index = 0;
    for (int d = 0; d < 3; ++d) index += at[d] * view.strides[d];
    const double value = view.tag + table[index % 5] * view.weights[at[1]] * (twice ? 2 : 1);
    view.data[index] = view.negate ? -value : value;
  });
  expectEach(out, 24, [](int i) { return -(97 + (5 + i % 5) * (1 + i / 4 % 3) * 2); });
}

void buffers() {
  std::vector<int> in(32 * 20), out(32 * 20);
  std::iota(in.begin(), in.end(), 0);
  {
    sycl::buffer<int, 2> from(in.data(), {32, 20}), to(out.data(), {20, 32});
    queue().submit([&](sycl::handler& handler) {
      sycl::accessor read(from, handler, sycl::read_only);
      sycl::accessor write(to, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(from.get_range(), [=](sycl::id<2> at) { write[at[1]][at[0]] = read[at]; });
    });
    queue().submit([&](sycl::handler& handler) {
      handler.fill(sycl::accessor(to, handler, sycl::range(1, 32), sycl::id(19, 0), sycl::write_only), -1);
    });
    expect(sycl::host_accessor(to, sycl::read_only)[1][2], 41, "the mapped element");
  }
  expectEach(out, out.size(), [](int i) { return i / 32 == 19 ? -1 : i % 32 * 20 + i / 32; });
}

void localAccessors() {
  const Shared<int> out(16 * 16);
  queue().submit([&](sycl::handler& handler) {
    sycl::local_accessor<int, 2> tile({8, 8}, handler);
    handler.parallel_for(sycl::nd_range<2>({16, 16}, {8, 8}), [=, out = out.get()](sycl::nd_item<2> item) {
      tile[item.get_local_id()] = item.get_global_linear_id();
      sycl::group_barrier(item.get_group());
      out[item.get_global_linear_id()] = tile[item.get_local_id(1)][item.get_local_id(0)];
    });
  });
  expectEach(out, 256, [](int i) { return (i / 128 * 8 + i % 8) * 16 + i % 16 / 8 * 8 + i / 16 % 8; });
}

void workGroupMemory() {
  const Shared<int> out(64);
  queue().submit([&](sycl::handler& handler) {
    oneapi::experimental::work_group_memory<int[]> dynamic(32, handler);
    handler.parallel_for(sycl::nd_range<1>(64, 32), [=, out = out.get()](sycl::nd_item<1> item) {
      auto& fixed = *oneapi::group_local_memory<int[32]>(item.get_group());
      const size_t me = item.get_local_id(0);
      fixed[me] += me;
      dynamic[me] = 100 * item.get_group(0);
      item.barrier();
      out[item.get_global_id(0)] = fixed[31 - me] + dynamic[31 - me];
    });
  });
  expectEach(out, 64, [](int i) { return 31 - i % 32 + i / 32 * 100; });
}

void hierarchicalKernel() {
  const Shared<int> out(4);
  queue().submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group(sycl::range(4), sycl::range(16), [out = out.get()](sycl::group<1> group) {
      int values[16];
      sycl::private_memory<int> own(group);
      group.parallel_for_work_item([&](sycl::h_item<1> item) { own(item) = item.get_global_id(0); });
      group.parallel_for_work_item([&](sycl::h_item<1> item) { values[item.get_local_id(0)] = own(item); });
      for (const int value : values) out[group.get_group_id(0)] += value;
    });
  });
  expectEach(out, 4, [](int group) { return 256 * group + 120; });
}

void groupCopy() {
  const Shared<float> in(64, [](size_t i) { return i; }), out(32);
  queue().submit([&](sycl::handler& handler) {
    sycl::local_accessor<float> staged(32, handler);
    handler.parallel_for(sycl::nd_range<1>(32, 32), [=, in = in.get(), out = out.get()](sycl::nd_item<1> item) {
      using enum sycl::access::address_space;
      constexpr auto kDecorated = sycl::access::decorated::yes;
      item.wait_for(item.async_work_group_copy(staged.get_multi_ptr<kDecorated>(),
                                               sycl::address_space_cast<global_space, kDecorated>(in), 32, 2));
      const bool is_local = sycl::address_space_cast<local_space, kDecorated>(&staged[0]) != nullptr;
      out[item.get_global_id(0)] = staged[31 - item.get_local_id(0)] + is_local;
    });
  });
  expectEach(out, 32, [](int i) { return 2 * (31 - i) + 1; });
}

struct Filter {
  int taps;
  double gain;
  bool inverted;
};
constexpr sycl::specialization_id<int> kOffset(3);
constexpr sycl::specialization_id<Filter> kFilter(Filter{1, 1.0, false});

void specialisationConstants() {
  const Shared<double> out(1);
  for (const bool specialise : {false, true}) {
    queue().submit([&](sycl::handler& handler) {
      if (specialise) handler.set_specialization_constant<kOffset>(-40);
      if (specialise) handler.set_specialization_constant<kFilter>({4, 2.5, true});
      handler.single_task([out = out.get()](sycl::kernel_handler constants) {
        const Filter filter = constants.get_specialization_constant<kFilter>();
        *out =
            constants.get_specialization_constant<kOffset>() + filter.taps * filter.gain * (filter.inverted ? -1 : 1);
      });
    });
    expectEach(out, 1, [&](int) { return specialise ? -50 : 4; });
  }
}

void kernelBundles() {
  const Shared<int> out(1);
  const sycl::kernel_id id = sycl::get_kernel_id<class Bundled>();
  const auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue().get_context(), {id});
  const auto linked = sycl::link(sycl::compile(input));
  using sycl::info::kernel_device_specific::work_group_size;
  expect(linked.get_kernel(id).get_info<work_group_size>(queue().get_device()) >= 256, true, "room for 256");
  queue().submit([&](sycl::handler& handler) {
    handler.use_kernel_bundle(linked);
    handler.single_task<class Bundled>([out = out.get()] { *out = 5; });
  });
  expectEach(out, 1, [](int) { return 5; });
}

constexpr int kPrimes[] = {2, 3, 5, 7, 11, 13};

void constantTables() {
  const Shared<int> out(6);
  queue().parallel_for(6, [out = out.get()](sycl::id<1> i) {
    static constexpr const char* kNames[] = {"zero", "one", "two"};
    int scratch[40] = {};
    scratch[kPrimes[i]] = kNames[i % 3][1];
    out[i] = scratch[kPrimes[i]] + scratch[20] + kPrimes[i];
  });
  expectEach(out, 6, [](int i) { return "enw"[i % 3] + kPrimes[i]; });
}

void hostTasks() {
  const Shared<int> value(1);
  sycl::queue unordered(queue().get_context(), queue().get_device(), sycl::property::queue::enable_profiling());
  const sycl::event first = unordered.single_task([value = value.get()] { *value = 2; });
  const sycl::event second = unordered.submit([&](sycl::handler& handler) {
    handler.depends_on(first);
    handler.host_task([&] { value[0] *= 10; });
  });
  unordered.single_task(second, [value = value.get()] { *value += 1; }).wait();
  expect(value[0], 21, "the value");
  using namespace sycl::info::event_profiling;
  expect(first.get_profiling_info<command_end>() >= first.get_profiling_info<command_start>(), true, "time's order");
}

// test_sycl.py looks for these lines.
void output() {
  queue().parallel_for(2, [](sycl::id<1> i) {
    oneapi::experimental::printf("printf %d %.2f %s %lu %c\n", int(i), 1.5f * int(i), "text", size_t{1} << 40, 'x');
  });
  queue().submit([](sycl::handler& handler) {
    sycl::stream out(1024, 256, handler);
    handler.single_task([=] { out << "stream " << 42 << ' ' << 0.5f << sycl::endl; });
  });
  queue().wait_and_throw();
}

int main(int argc, char** argv) {
  return runChecks(
      argc, argv,
      {CHECK(sharedMemory), CHECK(hostAndDeviceMemory), CHECK(tableOfRows), CHECK(structsByValue), CHECK(buffers),
       CHECK(localAccessors), CHECK(workGroupMemory), CHECK(hierarchicalKernel), CHECK(groupCopy),
       CHECK(specialisationConstants), CHECK(kernelBundles), CHECK(constantTables), CHECK(hostTasks), CHECK(output)});
}
