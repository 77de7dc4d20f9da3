// A work-group seen as one row of work-items.
#pragma once

#include "kernel-lib/abi/primitives.h"
#include "kernel-lib/support/builtin.h"

HELPER size_t localLinearId(void) {
  return (__plumb_local_id(2) * __plumb_local_size(1) + __plumb_local_id(1)) * __plumb_local_size(0) +
         __plumb_local_id(0);
}

HELPER size_t localLinearSize(void) { return __plumb_local_size(0) * __plumb_local_size(1) * __plumb_local_size(2); }
