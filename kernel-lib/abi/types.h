// Fixed-width types with one spelling in C++ and in OpenCL C.
#pragma once

typedef unsigned char plumb_u8;
typedef unsigned int plumb_u32;
typedef unsigned long plumb_u64;

#ifdef __OPENCL_C_VERSION__
#define PLUMB_GLOBAL __global
#else
#define PLUMB_GLOBAL
#endif
