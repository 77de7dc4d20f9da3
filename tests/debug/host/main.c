// host_mistakes CASE [bug]
#include <stdio.h>
#include <sys/mman.h>

#include "tests/debug/host/host.h"

enum { kMost = 64 };

bool bug;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static struct {
  const char* name;
  void (*run)(void);
} cases[kMost];
static size_t case_count;

static cl_mem buffers[kMost];
static cl_command_queue queues[kMost];
static cl_kernel kernels[kMost];
static size_t buffer_count, queue_count, kernel_count;

void addCase(const char* name, void (*run)(void)) {
  must(case_count < kMost, "there is room for the case");
  cases[case_count].name = name;
  cases[case_count++].run = run;
}

void must(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  _Exit(3);
}

cl_mem newBuffer(void) {
  int zeros[kCount] = {0};
  return buffers[buffer_count++] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, zeros, NULL);
}

cl_command_queue newQueue(cl_command_queue_properties properties) {
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
  return queues[queue_count++] = clCreateCommandQueueWithProperties(context, device, list, NULL);
}

cl_kernel newKernel(const char* name) {
  const char* source =
      "kernel void increment(global int* p) { p[get_global_id(0)] += 1; }\n"
      "kernel void peek(global const int* p) { if (p[get_global_id(0)] == 12345) printf(\"seen\"); }\n"
      "kernel void announce(global int* p) { if (get_global_id(0) == 0) printf(\"now\"); increment(p); }\n"
      "kernel void follow(global ulong* table) { increment((global int*)table[0]); }\n";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  kernels[kernel_count] = clCreateKernel(program, name, NULL);
  MUST(clReleaseProgram(program));
  return kernels[kernel_count++];
}

void setBuffer(cl_kernel kernel, cl_mem buffer) { MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer)); }

cl_int launch(cl_command_queue on, cl_kernel kernel, size_t first, size_t count, cl_event* event) {
  return clEnqueueNDRangeKernel(on, kernel, 1, &first, &count, NULL, 0, NULL, event);
}

int* mapPages(size_t bytes) { return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

int main(int count, char** words) {
  size_t chosen = 0;
  while (count > 1 && chosen < case_count && strcmp(cases[chosen].name, words[1]) != 0) ++chosen;
  must(count > 1 && chosen < case_count, "the case exists");
  bug = count > 2;

  cl_platform_id platform = NULL;
  MUST(clGetPlatformIDs(1, &platform, NULL));
  MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = newQueue(0);

  cases[chosen].run();

  for (size_t i = 0; i < queue_count; ++i) MUST(clFinish(queues[i]) | clReleaseCommandQueue(queues[i]));
  for (size_t i = 0; i < kernel_count; ++i) MUST(clReleaseKernel(kernels[i]));
  for (size_t i = 0; i < buffer_count; ++i) MUST(clReleaseMemObject(buffers[i]));
  MUST(clReleaseContext(context));
  return 0;
}
