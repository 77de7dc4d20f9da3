// How the library's functions are declared.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A function of the specification.
#define BUILTIN __attribute__((overloadable))

// A part of one.
#define HELPER static inline __attribute__((overloadable, always_inline))

// A part that is rarely needed. It runs lane by lane, and may not call the work-item primitives.
#define SLOW_PATH static __attribute__((overloadable, noinline))

// The bits of `value` as another type of the same size.
#define AS(Type, value) __builtin_astype((value), Type)
