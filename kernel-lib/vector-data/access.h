// Loads and stores of N consecutive elements that need only an element's alignment.
#pragma once

#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/for_each.h"

// Offsets are declared size_t, but stencils pass -1, which an unsigned index would make undefined.
#define AT(p, offset, step) ((p) + (ptrdiff_t)((offset) * (step)))

#define DEFINE_WHOLE_ACCESS(N, T)                                         \
  typedef T##N Unaligned_##T##N __attribute__((aligned(sizeof(T))));      \
  HELPER T##N load##N(const T* p) { return *(const Unaligned_##T##N*)p; } \
  HELPER void store(T##N data, T* p) { *(Unaligned_##T##N*)p = data; }

// Clang would access a three-component vector as four.
#define DEFINE_ACCESS(T)                                           \
  DEFINE_WHOLE_ACCESS(, T)                                         \
  DEFINE_WHOLE_ACCESS(2, T)                                        \
  DEFINE_WHOLE_ACCESS(4, T)                                        \
  DEFINE_WHOLE_ACCESS(8, T)                                        \
  DEFINE_WHOLE_ACCESS(16, T)                                       \
  HELPER T##3 load3(const T* p) { return (T##3)(load2(p), p[2]); } \
  HELPER void store(T##3 data, T* p) {                             \
    store(data.xy, p);                                             \
    p[2] = data.z;                                                 \
  }
EACH_TYPE(DEFINE_ACCESS)
