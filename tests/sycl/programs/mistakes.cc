// Makes the mistake that its argument names.
#undef NDEBUG
#include <cassert>

#include "checks.h"

int main(int, char** argv) {
  const std::string mistake = argv[1];
  constexpr size_t kCount = 100;
  int* values = sycl::malloc_shared<int>(kCount, queue());
  const size_t end = mistake == "kernel-overrun" ? kCount + 1 : kCount;
  const int forbidden = mistake == "assertion" ? 42 : -1;
  queue().parallel_for(end, [=](sycl::id<1> i) {
    assert(int(i) != forbidden);
    values[i] = i;
  });
  queue().wait();
  if (mistake == "host-overrun") std::fill_n(values, kCount + 4, 1);
  sycl::free(values, queue());
}
