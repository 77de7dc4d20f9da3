// The atomic functions of OpenCL C 2.0 and cl_ext_float_atomics. Memory is coherent, so every scope is the widest.
// Clang turns an order into a switch, which folds once a literal is inlined. As in legacy.cl, nothing is volatile.
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/combine.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// The three forms of a function. `body` may use `order`.
#define DEFINE_FORMS(Result, name, body, ...)                                                   \
  BUILTIN Result name##_explicit(__VA_ARGS__, memory_order order, memory_scope scope) { body; } \
  BUILTIN Result name##_explicit(__VA_ARGS__, memory_order order) { body; }                     \
  BUILTIN Result name(__VA_ARGS__) {                                                            \
    const memory_order order = memory_order_seq_cst;                                            \
    body;                                                                                       \
  }

#define DEFINE_UPDATE(operation, T, Operand)                                                         \
  DEFINE_FORMS(T, atomic_##operation, return __c11_atomic_##operation((atomic_##T*)p, value, order), \
               volatile atomic_##T * p, Operand value)

// The weak form never fails spuriously either.
#define DEFINE_COMPARE_EXCHANGE(name, T)                                                              \
  BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T desired, memory_order success,  \
                               memory_order failure) {                                                \
    return __c11_atomic_compare_exchange_strong((atomic_##T*)p, expected, desired, success, failure); \
  }                                                                                                   \
  BUILTIN bool name##_explicit(volatile atomic_##T* p, T* expected, T desired, memory_order success,  \
                               memory_order failure, memory_scope scope) {                            \
    return name##_explicit(p, expected, desired, success, failure);                                   \
  }                                                                                                   \
  BUILTIN bool name(volatile atomic_##T* p, T* expected, T desired) {                                 \
    return name##_explicit(p, expected, desired, memory_order_seq_cst, memory_order_seq_cst);         \
  }

#define DEFINE_FOR_NUMBER(T)                                                                                          \
  BUILTIN void atomic_init(volatile atomic_##T* p, T value) { *(T*)p = value; }                                       \
  DEFINE_FORMS(T, atomic_load, return __c11_atomic_load((atomic_##T*)p, order), volatile atomic_##T * p)              \
  DEFINE_FORMS(void, atomic_store, __c11_atomic_store((atomic_##T*)p, value, order), volatile atomic_##T* p, T value) \
  DEFINE_UPDATE(exchange, T, T)                                                                                       \
  DEFINE_UPDATE(fetch_add, T, T)                                                                                      \
  DEFINE_UPDATE(fetch_sub, T, T)                                                                                      \
  DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_strong, T)                                                          \
  DEFINE_COMPARE_EXCHANGE(atomic_compare_exchange_weak, T)
EACH_FLOAT(DEFINE_FOR_NUMBER)

#define DEFINE_MIN_AND_MAX(T) DEFINE_UPDATE(fetch_min, T, T) DEFINE_UPDATE(fetch_max, T, T)
DEFINE_MIN_AND_MAX(float)
DEFINE_MIN_AND_MAX(double)

// LLVM would expand these two into calls to the C library.
#define DEFINE_FOR_HALF(operation)                                                                                  \
  HELPER half fetch_##operation(volatile atomic_half* p, half value, memory_order order) {                          \
    half old = atomic_load_explicit(p, memory_order_relaxed);                                                       \
    while (!atomic_compare_exchange_strong_explicit(p, &old, combine_##operation(old, value), order,                \
                                                    memory_order_relaxed))                                          \
      continue;                                                                                                     \
    return old;                                                                                                     \
  }                                                                                                                 \
  DEFINE_FORMS(half, atomic_fetch_##operation, return fetch_##operation(p, value, order), volatile atomic_half * p, \
               half value)
DEFINE_FOR_HALF(min)
DEFINE_FOR_HALF(max)

// Clang's tables, unlike its header, declare the value of this one as atomic.
DEFINE_FORMS(void, atomic_store, __c11_atomic_store((atomic_half*)p, *(half*)&value, order), volatile atomic_half* p,
             atomic_half value)

#define DEFINE_FOR_INTEGER(T)    \
  DEFINE_FOR_NUMBER(T)           \
  DEFINE_MIN_AND_MAX(T)          \
  DEFINE_UPDATE(fetch_and, T, T) \
  DEFINE_UPDATE(fetch_or, T, T)  \
  DEFINE_UPDATE(fetch_xor, T, T)
DEFINE_FOR_INTEGER(int)
DEFINE_FOR_INTEGER(uint)
DEFINE_FOR_INTEGER(long)
DEFINE_FOR_INTEGER(ulong)

DEFINE_UPDATE(fetch_add, uintptr_t, ptrdiff_t)
DEFINE_UPDATE(fetch_sub, uintptr_t, ptrdiff_t)

DEFINE_FORMS(bool, atomic_flag_test_and_set, return atomic_exchange_explicit(p, 1, order), volatile atomic_flag* p)
DEFINE_FORMS(void, atomic_flag_clear, atomic_store_explicit(p, 0, order), volatile atomic_flag* p)
