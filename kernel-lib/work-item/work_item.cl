// Work-item functions.
#include "kernel-lib/abi/primitives.h"
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/group.h"

// The primitives take only literals, so a variable dimension picks among three calls. A literal one folds to one call.
#define DEFINE_BY_DIMENSION(name, beyond)              \
  BUILTIN size_t get_##name(uint dimension) {          \
    const size_t x = __plumb_##name(0);                \
    const size_t y = __plumb_##name(1);                \
    const size_t z = __plumb_##name(2);                \
    const size_t in_x_or_y = dimension == 0 ? x : y;   \
    const size_t others = dimension == 2 ? z : beyond; \
    return dimension < 2 ? in_x_or_y : others;         \
  }

DEFINE_BY_DIMENSION(global_id, 0)
DEFINE_BY_DIMENSION(local_id, 0)
DEFINE_BY_DIMENSION(group_id, 0)
DEFINE_BY_DIMENSION(global_offset, 0)
DEFINE_BY_DIMENSION(global_size, 1)
DEFINE_BY_DIMENSION(local_size, 1)
DEFINE_BY_DIMENSION(enqueued_local_size, 1)
DEFINE_BY_DIMENSION(num_groups, 1)

BUILTIN uint get_work_dim(void) { return __plumb_work_dim(); }

BUILTIN size_t get_global_linear_id(void) {
  const size_t x = __plumb_global_id(0) - __plumb_global_offset(0);
  const size_t y = __plumb_global_id(1) - __plumb_global_offset(1);
  const size_t z = __plumb_global_id(2) - __plumb_global_offset(2);
  return (z * __plumb_global_size(1) + y) * __plumb_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void) { return localLinearId(); }
