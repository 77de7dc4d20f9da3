// Commands that conflict with one another, or with a mapping.
#include "tests/debug/host/host.h"

static const int kOne = 1;

static cl_int fill(cl_command_queue on, cl_mem buffer, size_t offset, size_t size, cl_event* after, cl_event* event) {
  return clEnqueueFillBuffer(on, buffer, &kOne, sizeof kOne, offset, size, after ? 1 : 0, after, event);
}

CASE(two_queues_share_a_buffer) {
  int data[kCount];
  cl_mem buffer = newBuffer();
  cl_event filled = NULL;
  fill(newQueue(0), buffer, 0, kBytes, NULL, &filled);  // note: enqueued here
  const cl_event* waits = bug ? NULL : &filled;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, data, !bug, waits, NULL);  // race: nothing orders
  MUST(clReleaseEvent(filled));
}

CASE(host_orders_two_queues) {
  cl_mem buffer = newBuffer();
  cl_command_queue other = newQueue(0);
  MUST(fill(other, buffer, 0, kBytes, NULL, NULL));
  MUST(bug ? clFlush(other) : clFinish(other));
  fill(queue, buffer, 0, kBytes, NULL, NULL);  // race: 4096 bytes at offset 0
}

CASE(ranges_share_four_bytes) {
  cl_mem buffer = newBuffer();
  cl_command_queue unordered = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  MUST(fill(unordered, buffer, 0, 128, NULL, NULL));
  fill(unordered, buffer, bug ? 124 : 128, 128, NULL, NULL);  // race: 4 bytes at offset 124
}

CASE(marker_is_no_barrier) {
  cl_mem buffer = newBuffer();
  cl_command_queue unordered = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  MUST(fill(unordered, buffer, 0, kBytes, NULL, NULL));
  MUST((bug ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(unordered, 0, NULL, NULL));
  clEnqueueCopyBuffer(unordered, buffer, newBuffer(), 0, 0, kBytes, 0, NULL, NULL);  // race: nothing orders
}

CASE(user_event_carries_the_order) {
  cl_mem buffer = newBuffer();
  cl_command_queue other = newQueue(0);
  cl_event gate = clCreateUserEvent(context, NULL);
  fill(queue, buffer, 0, kBytes, &gate, NULL);  // race: nothing orders
  MUST(fill(other, buffer, 0, kBytes, NULL, NULL));
  if (!bug) MUST(clFinish(other));
  MUST(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
}

CASE(sub_buffers_overlap) {
  cl_mem buffer = newBuffer();
  const cl_buffer_region regions[] = {{0, 256}, {bug ? 128 : 256, 256}};
  for (int i = 0; i < 2; ++i) {
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &regions[i], NULL);
    fill(newQueue(0), part, 0, 256, NULL, NULL);  // race: 128 bytes
    MUST(clReleaseMemObject(part));
  }
}

CASE(long_queue_is_forgotten_from_its_start) {
  cl_mem buffer = newBuffer();
  for (int i = 0; i < 1200; ++i) MUST(fill(queue, buffer, 0, 4, NULL, NULL));
  fill(newQueue(0), buffer, bug ? 0 : 4, 4, NULL, NULL);  // race: nothing orders
}

CASE(kernels_share_one_element) {
  cl_kernel kernel = newKernel("increment");
  setBuffer(kernel, newBuffer());
  cl_command_queue other = newQueue(0);
  MUST(launch(queue, kernel, 0, 512, NULL));
  launch(other, kernel, bug ? 511 : 512, 512, NULL);  // race: 4 bytes at offset 2044 of 'p'
}

CASE(result_is_read_on_another_queue) {
  int data[kCount];
  cl_mem buffer = newBuffer();
  cl_kernel kernel = newKernel(bug ? "increment" : "peek");
  setBuffer(kernel, buffer);
  MUST(launch(newQueue(0), kernel, 0, kCount, NULL));
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, data, 0, NULL, NULL);  // race: nothing orders
}

CASE(kernel_reads_a_mapped_range) {
  cl_mem buffer = newBuffer();
  cl_kernel kernel = newKernel("peek");
  setBuffer(kernel, buffer);
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 128, 0, 0, 0, 0);  // note: mapped here
  launch(queue, kernel, bug ? 31 : 32, 64, NULL);  // race: while they are mapped for writing
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

CASE(command_writes_what_is_mapped_for_reading) {
  cl_mem buffer = newBuffer();
  cl_mem other = newBuffer();
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, kBytes, 0, NULL, NULL, NULL);
  clEnqueueCopyBuffer(queue, bug ? other : buffer, bug ? buffer : other, 0, 0, 8, 0, 0, 0);  // race: mapped for reading
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

CASE(unmap_is_not_waited_for) {
  cl_mem buffer = newBuffer();
  void* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
  fill(bug ? newQueue(0) : queue, buffer, 0, 4, NULL, NULL);  // race: writes back
}
