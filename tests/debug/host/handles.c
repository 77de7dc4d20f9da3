// Stale handles, failed calls and leaks.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/debug/host/host.h"

static cl_mem unownedBuffer(void) { return clCreateBuffer(context, 0, kBytes, NULL, NULL); }

CASE(released_buffer_is_written) {
  int data[kCount] = {0};
  cl_mem buffer = unownedBuffer();
  if (!bug) MUST(clRetainMemObject(buffer));
  clReleaseMemObject(buffer);                                                    // note: released here
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, data, 0, NULL, NULL);  // api: has been released
  if (!bug) MUST(clReleaseMemObject(buffer));
}

CASE(event_is_released_twice_long_apart) {
  cl_event event = clCreateUserEvent(context, NULL);
  clReleaseEvent(event);  // note: released here
  for (int i = 0; i < 33000; ++i) {
    cl_event other = clCreateUserEvent(context, NULL);
    must(other != event, "a handle is never reused");
    MUST(clReleaseEvent(other));
  }
  if (bug) clReleaseEvent(event);  // api: CL_INVALID_EVENT
}

CASE(argument_is_released_before_the_launch) {
  cl_kernel kernel = newKernel("increment");
  int zeros[kCount] = {0};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, zeros, NULL);
  setBuffer(kernel, buffer);
  if (bug) clReleaseMemObject(buffer);     // note: released here
  launch(queue, kernel, 0, kCount, NULL);  // use-after-free: released since clSetKernelArg
  if (!bug) MUST(clReleaseMemObject(buffer));
}

CASE(released_buffer_lasts_by_luck) {
  const int zero = 0;
  cl_mem buffer = unownedBuffer();
  cl_event gate = clCreateUserEvent(context, NULL);
  MUST(clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, kBytes, 1, &gate, NULL));
  if (bug) clReleaseMemObject(buffer);                                          // note: released here
  clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, 4, 0, NULL, NULL);  // use-after-free: has been released
  if (!bug) MUST(clReleaseMemObject(buffer));
  MUST(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
}

CASE(argument_has_the_wrong_size) {
  cl_kernel kernel = newKernel("increment");
  cl_mem buffer = newBuffer();
  clSetKernelArg(kernel, 0, bug ? sizeof(int) : sizeof buffer, &buffer);  // api: CL_INVALID_ARG_SIZE
}

CASE(probes_are_not_mistakes) {
  cl_int status = CL_SUCCESS;
  size_t size = 0;
  must(clGetDeviceInfo(device, 0x4000, 0, NULL, &size) != CL_SUCCESS, "the query is unknown");
  clCreateBuffer(context, 0, (size_t)1 << 60, NULL, &status);
  must(status != CL_SUCCESS, "the buffer is too large");
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status);
  must(status != CL_SUCCESS, "there is no accelerator");
  int data[2];
  cl_mem buffer = newBuffer();
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, kBytes - 4, bug ? 8 : 4, data, 0, NULL, NULL);  // api: past the buffer
}

CASE(buffers_leak) {
  for (int i = 0; i < 3; ++i) {
    cl_mem buffer = clCreateBuffer(context, 0, 100, NULL, NULL);  // leak: 3 buffers of 300 bytes
    if (!bug) MUST(clReleaseMemObject(buffer));
  }
}

CASE(event_leaks) {
  cl_event event = NULL;
  clEnqueueMarkerWithWaitList(queue, 0, NULL, &event);  // leak: event created here
  if (!bug) MUST(clReleaseEvent(event));
}

static cl_mem held_to_the_end;

__attribute__((destructor)) static void releaseAtExit(void) {
  if (held_to_the_end && !bug) MUST(clReleaseMemObject(held_to_the_end));
}

CASE(release_is_left_to_a_destructor) {
  held_to_the_end = clCreateBuffer(context, 0, kBytes, NULL, NULL);  // leak: buffer of 4096 bytes
}

CASE(child_does_not_answer_for_its_parent) {
  if (fork() == 0) {
    if (bug) clCreateUserEvent(context, NULL);  // leak: event created here
    exit(0);
  }
  wait(NULL);
}
