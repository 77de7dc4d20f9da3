// The constructors of ndrange_t. Whatever is not given is zero.
#include "kernel-lib/support/builtin.h"

BUILTIN ndrange_t ndrange_1D(size_t offset, size_t all, size_t group) {
  return (ndrange_t){1, {offset}, {all}, {group}};
}
BUILTIN ndrange_t ndrange_1D(size_t all, size_t group) { return ndrange_1D(0, all, group); }
BUILTIN ndrange_t ndrange_1D(size_t all) { return ndrange_1D(0, all, 0); }

#define FIRST_2(sizes) {sizes[0], sizes[1]}
#define FIRST_3(sizes) {sizes[0], sizes[1], sizes[2]}

#define DEFINE_RANGES(N)                                                                                  \
  BUILTIN ndrange_t ndrange_##N##D(const size_t offset[N], const size_t all[N], const size_t group[N]) {  \
    return (ndrange_t){N, FIRST_##N(offset), FIRST_##N(all), FIRST_##N(group)};                           \
  }                                                                                                       \
  BUILTIN ndrange_t ndrange_##N##D(const size_t all[N], const size_t group[N]) {                          \
    return (ndrange_t){N, {0}, FIRST_##N(all), FIRST_##N(group)};                                         \
  }                                                                                                       \
  BUILTIN ndrange_t ndrange_##N##D(const size_t all[N]) { return (ndrange_t){N, {0}, FIRST_##N(all), {0}}; }
DEFINE_RANGES(2)
DEFINE_RANGES(3)
