// Host memory that goes away or changes while the device needs it.
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>

#include "tests/debug/host/host.h"

CASE(source_changes_before_the_wait) {
  int data[kCount] = {0};
  clEnqueueWriteBuffer(queue, newBuffer(), CL_FALSE, 0, kBytes, data, 0, NULL, NULL);  // host-pointer: offset 40
  if (!bug) MUST(clFinish(queue));
  data[10] = 1;
  MUST(clFinish(queue));
}

// As when a garbage collector has moved the array, and another object has taken its place.
CASE(destination_is_reused_before_the_read) {
  int data[kCount] = {0};
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_event read = NULL;
  clEnqueueReadBuffer(queue, newBuffer(), CL_FALSE, 0, kBytes, data, 1, &gate, &read);  // host-pointer: writes changed
  MUST(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
  for (cl_int status = CL_QUEUED; !bug && status != CL_COMPLETE;) {
    MUST(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  }
  memset(data, 7, kBytes);
  MUST(clWaitForEvents(1, &read) | clReleaseEvent(read));
}

CASE(source_is_unmapped_while_the_write_waits) {
  int* data = mapPages(kBytes);
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueWriteBuffer(queue, newBuffer(), CL_FALSE, 0, kBytes, data, 1, &gate, NULL);  // host-pointer: is not mapped
  if (bug) mprotect(data, kBytes, PROT_NONE);
  MUST(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate) | clFinish(queue));
}

CASE(source_changes_while_the_write_waits) {
  int data[kCount] = {0};
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueWriteBuffer(queue, newBuffer(), CL_FALSE, 0, kBytes, data, 1, &gate, NULL);  // host-pointer: changed
  if (bug) data[0] = 1;
  MUST(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate) | clFinish(queue));
}

CASE(large_source_is_unmapped_at_once) {
  const size_t bytes = 8 << 20;
  int* data = mapPages(bytes);
  cl_mem buffer = clCreateBuffer(context, 0, bytes, NULL, NULL);
  clEnqueueWriteBuffer(queue, buffer, !bug, 0, bytes, data, 0, NULL, NULL);  // host-pointer: mapped
  mprotect(data, bytes, PROT_NONE);
  MUST(clFinish(queue) | clReleaseMemObject(buffer));
}

CASE(blocking_read_runs_off_its_array) {
  int* data = mapPages(2 * kBytes);
  munmap(data + kCount, kBytes);
  clEnqueueReadBuffer(queue, newBuffer(), CL_TRUE, 0, kBytes, data + bug, 0, NULL, NULL);  // host-pointer: cannot write
}

CASE(new_buffer_copies_more_than_there_is) {
  int* data = mapPages(2 * kBytes);
  munmap(data + kCount, kBytes);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes + bug, data, NULL);  // host-pointer: offset 4096
  if (buffer) MUST(clReleaseMemObject(buffer));
}

CASE(one_array_goes_there_and_back) {
  int data[kCount] = {0};
  cl_mem buffer = newBuffer();
  cl_kernel kernel = newKernel("increment");
  setBuffer(kernel, buffer);
  for (int round = 0; round < 3; ++round) {
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, 0, NULL, NULL));
    MUST(launch(queue, kernel, 0, kCount, NULL));
    MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, data, 0, NULL, NULL));
  }
  MUST(clFinish(queue));
  must(data[5] == 3, "the transfers took place");
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes / 2, data, 0, NULL, NULL);  // host-pointer: changed
  data[kCount / 2 - bug] = 9;
  MUST(clFinish(queue));
}

static void scribble(cl_event event, cl_int status, void* data) {
  (void)event, (void)status;
  __atomic_store_n((int*)data, 1, __ATOMIC_RELEASE);
}

CASE(callback_reuses_the_source) {
  static int data[kCount];
  cl_event written = NULL;
  clEnqueueWriteBuffer(queue, newBuffer(), CL_FALSE, 0, kBytes, data, 0, NULL, &written);  // host-pointer: changed
  MUST(clSetEventCallback(written, bug ? CL_SUBMITTED : CL_COMPLETE, scribble, data) | clFlush(queue));
  while (__atomic_load_n(data, __ATOMIC_ACQUIRE) == 0) continue;
  MUST(clFinish(queue) | clReleaseEvent(written));
}

CASE(rectangle_leaves_its_gaps_to_the_host) {
  int data[32][32] = {{0}};
  const size_t origin[3] = {0, 0, 0};
  const size_t region[3] = {64, 32, 1};
  cl_mem to = newBuffer();
  clEnqueueWriteBufferRect(queue, to, 0, origin, origin, region, 0, 0, 128, 0, data, 0, 0, 0);  // host-pointer: changed
  data[3][bug ? 15 : 16] = 1;
  MUST(clFinish(queue));
}

CASE(host_pointer_changes_outside_a_map) {
  static int data[kCount];
  cl_kernel kernel = newKernel("increment");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, data, NULL);  // note: created here
  setBuffer(kernel, buffer);
  MUST(launch(queue, kernel, 0, kCount, NULL) | clFinish(queue));
  if (!bug) clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  data[7] = 100;
  if (!bug) MUST(clEnqueueUnmapMemObject(queue, buffer, data, 0, NULL, NULL));
  launch(queue, kernel, 0, kCount, NULL);  // host-pointer: not mapped for writing, at offset 28
  MUST(clFinish(queue) | clReleaseMemObject(buffer));
}

CASE(host_pointer_is_written_from_itself) {
  static int data[kCount];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, data, NULL);
  data[7] = 100;
  if (!bug) MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, data, 0, NULL, NULL));
  clEnqueueCopyBuffer(queue, buffer, newBuffer(), 0, 0, kBytes, 0, NULL, NULL);  // host-pointer: offset 28
  MUST(clFinish(queue) | clReleaseMemObject(buffer));
}

static void freeHostPointer(size_t bytes) {
  cl_kernel kernel = newKernel("increment");
  int* data = calloc(1, bytes);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, data, NULL);
  setBuffer(kernel, buffer);
  if (bug) free(data);
  MUST(launch(queue, kernel, 0, 16, NULL) | clFinish(queue));
  // No command uses the buffer any more.
  if (!bug) free(data);
  MUST(clReleaseMemObject(buffer));
}

CASE(small_host_pointer_is_freed) {
  freeHostPointer(256);  // host-pointer: has been freed
}

CASE(medium_host_pointer_is_freed) {
  freeHostPointer(20000);  // host-pointer: has been freed
}

CASE(large_host_pointer_is_freed) {
  freeHostPointer(40 << 20);  // host-pointer: CL_MEM_USE_HOST_PTR memory
}

static ssize_t unmapData(void* data, const char* text, size_t length) {
  (void)text;
  if (bug) mprotect(data, kBytes, PROT_NONE);
  return length;
}

static ssize_t changeData(void* data, const char* text, size_t length) {
  (void)text;
  if (bug) ((int*)data)[3] = 7;
  return length;
}

// The kernel's printf calls `meddle`, which is therefore sure to happen in the middle of the launch.
static void meddleWithRunningKernel(cookie_write_function_t* meddle) {
  int* data = mapPages(kBytes);
  stdout = fopencookie(data, "w", (cookie_io_functions_t){.write = meddle});
  cl_kernel kernel = newKernel("announce");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, data, NULL);
  setBuffer(kernel, buffer);
  MUST(launch(queue, kernel, 0, kCount - 1, NULL) | clFinish(queue) | clReleaseMemObject(buffer));
  must(bug || (data[0] == 1 && data[kCount - 2] == 1 && data[kCount - 1] == 0), "the results are there");
}

CASE(host_pointer_is_unmapped_under_a_kernel) {
  meddleWithRunningKernel(unmapData);  // host-pointer: is not mapped
}

CASE(host_pointer_changes_under_a_kernel) {
  meddleWithRunningKernel(changeData);  // host-pointer: offset 12
}

CASE(mapping_for_reading_is_written) {
  cl_mem buffer = newBuffer();
  const cl_map_flags flags = bug ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
  int* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, kBytes, 0, 0, 0, 0);  // host-pointer: offset 12
  mapped[3] = 1;
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

CASE(mapping_is_written_after_the_unmap) {
  cl_mem buffer = newBuffer();
  int* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, 0, 0, 0);  // note: mapped here
  mapped[2] = 1;
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL) | clFinish(queue));
  if (bug) mapped[3] = 1;
  clEnqueueCopyBuffer(queue, buffer, newBuffer(), 0, 0, kBytes, 0, NULL, NULL);  // host-pointer: offset 12
}

CASE(mapping_is_overrun) {
  cl_mem buffer = clCreateBuffer(context, 0, 100, NULL, NULL);  // out-of-bounds: of 100 bytes, at offset 100
  char* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 100, 0, NULL, NULL, NULL);
  memset(mapped, 0, 100 + bug);
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL) | clReleaseMemObject(buffer));
}

CASE(pinned_memory_feeds_transfers) {
  cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL, NULL);
  int* staging = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  cl_mem buffer = newBuffer();
  for (int round = 0; round < 2; ++round) {
    memset(staging, round, kBytes);
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);  // host-pointer: changed
    if (!bug) MUST(clFinish(queue));
  }
  MUST(clFinish(queue) | clReleaseMemObject(pinned));
}
