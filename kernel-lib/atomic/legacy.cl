// The atomic functions of OpenCL C 1.x, which order no other access. Each is one LLVM instruction that keeps its
// address space and is not volatile, so that the optimiser can tell what it may do with it.
#include "kernel-lib/support/builtin.h"

#define DEFINE_UPDATE(name, operation, Space, T) \
  BUILTIN T name(volatile Space T* p, T value) { return __atomic_##operation((Space T*)p, value, __ATOMIC_RELAXED); }

#define DEFINE_FAMILY(prefix, Space, T)                                                                    \
  DEFINE_UPDATE(prefix##_add, fetch_add, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_sub, fetch_sub, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_min, fetch_min, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_max, fetch_max, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_and, fetch_and, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_or, fetch_or, Space, T)                                                           \
  DEFINE_UPDATE(prefix##_xor, fetch_xor, Space, T)                                                         \
  DEFINE_UPDATE(prefix##_xchg, exchange_n, Space, T)                                                       \
  BUILTIN T prefix##_inc(volatile Space T* p) { return prefix##_add(p, (T)1); }                            \
  BUILTIN T prefix##_dec(volatile Space T* p) { return prefix##_sub(p, (T)1); }                            \
  BUILTIN T prefix##_cmpxchg(volatile Space T* p, T expected, T value) {                                   \
    __atomic_compare_exchange_n((Space T*)p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                                       \
  }

#define DEFINE_FOR_SPACE(Space)                                            \
  DEFINE_FAMILY(atomic, Space, int)                                        \
  DEFINE_FAMILY(atomic, Space, uint)                                       \
  DEFINE_FAMILY(atom, Space, int)                                          \
  DEFINE_FAMILY(atom, Space, uint)                                         \
  DEFINE_FAMILY(atom, Space, long)                                         \
  DEFINE_FAMILY(atom, Space, ulong)                                        \
  BUILTIN float atomic_xchg(volatile Space float* p, float value) {        \
    return AS(float, atomic_xchg((volatile Space int*)p, AS(int, value))); \
  }
DEFINE_FOR_SPACE(__global)
DEFINE_FOR_SPACE(__local)
