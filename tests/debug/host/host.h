// Small OpenCL programs, each with a mistake of the host's that `bug` switches on. The line that the finding must name
// has a comment with its kind and a part of its message, from which test_host.py learns what to expect.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 1024, kBytes = kCount * sizeof(int) };

extern bool bug;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

// These fail the run if the call does.
#define MUST(call) must((call) == CL_SUCCESS, #call)
void must(bool holds, const char* what);

// Made for a case and released after it. A buffer holds kCount zeros.
cl_mem newBuffer(void);
cl_command_queue newQueue(cl_command_queue_properties properties);
cl_kernel newKernel(const char* name);

// The kernels are increment(p); peek(p), which only reads; announce(p), which prints before it increments; and
// follow(table), which increments table[0]. A launch covers [first, first + count).
void setBuffer(cl_kernel kernel, cl_mem buffer);
cl_int launch(cl_command_queue on, cl_kernel kernel, size_t first, size_t count, cl_event* event);

// Fresh pages, which munmap takes away again.
int* mapPages(size_t bytes);

void addCase(const char* name, void (*run)(void));
#define CASE(name)                                                                    \
  static void name(void);                                                             \
  __attribute__((constructor)) static void add_##name(void) { addCase(#name, name); } \
  static void name(void)
