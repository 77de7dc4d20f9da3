// cl_khr_kernel_clock. Every scope reads the processor's cycle counter.
#include "kernel-lib/support/builtin.h"

#define DEFINE_CLOCK(scope)                                                   \
  BUILTIN ulong clock_read_##scope() { return __builtin_readcyclecounter(); } \
  BUILTIN uint2 clock_read_hilo_##scope() { return AS(uint2, clock_read_##scope()); }
DEFINE_CLOCK(device)
DEFINE_CLOCK(work_group)
DEFINE_CLOCK(sub_group)
