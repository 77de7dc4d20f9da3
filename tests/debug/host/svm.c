// The host's misuse of shared virtual memory.
#include <unistd.h>

#include "tests/debug/host/host.h"

static const cl_svm_mem_flags kFine = CL_MEM_SVM_FINE_GRAIN_BUFFER;

CASE(table_of_rows_is_half_the_size) {
  enum { kRows = 40000 };
  const size_t bytes = (bug ? kRows / 2 : kRows) * sizeof(int*);
  int** table = clSVMAlloc(context, kFine, bytes, 0);  // out-of-bounds: 160000 bytes, at offsets 160000 to 319999
  int* rows = clSVMAlloc(context, kFine, kRows * sizeof(int), 0);
  for (int i = 0; i < kRows; ++i) table[i] = &rows[i];
  MUST(clFinish(queue));
  // The wait has found it.
  _exit(0);
}

CASE(overrun_is_found_at_a_launch) {
  cl_kernel kernel = newKernel("peek");
  char* memory = clSVMAlloc(context, kFine, 1001, 0);  // out-of-bounds: at offset 1001
  memset(memory, 0, 1001 + bug);
  MUST(clSetKernelArgSVMPointer(kernel, 0, memory) | launch(queue, kernel, 0, 1, NULL));
  _exit(0);
}

CASE(far_write_is_found_at_the_free) {
  int* memory = clSVMAlloc(context, kFine, 1 << 20, 0);  // out-of-bounds: at offsets 3145728 to 3145731
  memory[bug ? 3 << 18 : 0] = 0;
  clSVMFree(context, memory);
  _exit(0);
}

CASE(underrun) {
  int* memory = clSVMAlloc(context, kFine, kBytes, 0);  // out-of-bounds: before the start
  memory[-bug] = 0;
  clSVMFree(context, memory);
}

CASE(allocation_leaks) {
  void* memory = clSVMAlloc(context, 0, kBytes, 0);  // leak: never freed
  if (!bug) clSVMFree(context, memory);
}

CASE(host_writes_after_the_free) {
  int* memory = clSVMAlloc(context, kFine, kBytes, 0);  // use-after-free: after freeing it
  memory[1] = 0;
  clSVMFree(context, memory);  // note: freed here
  if (bug) memory[1] = 0;
}

CASE(command_uses_freed_memory) {
  int data[kCount] = {0};
  int* memory = clSVMAlloc(context, 0, kBytes, 0);
  if (bug) clSVMFree(context, memory);                                      // note: freed here
  clEnqueueSVMMemcpy(queue, CL_TRUE, memory, data, kBytes, 0, NULL, NULL);  // use-after-free: has been freed
  if (!bug) clSVMFree(context, memory);
}

CASE(free_does_not_wait) {
  const int zero = 0;
  void* memory = clSVMAlloc(context, 0, kBytes, 0);
  clEnqueueSVMMemFill(queue, memory, &zero, sizeof zero, kBytes, 0, NULL, NULL);  // note: enqueued here
  if (!bug) MUST(clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, 0, NULL, NULL));
  if (bug) clSVMFree(context, memory);  // use-after-free: before the program has waited
}

CASE(row_is_freed_before_the_wait) {
  cl_kernel kernel = newKernel("follow");
  volatile int* row = clSVMAlloc(context, kFine, kBytes, 0);
  volatile int** table = clSVMAlloc(context, kFine, sizeof row, 0);
  table[0] = row;
  row[0] = 0;
  MUST(clSetKernelArgSVMPointer(kernel, 0, table));
  launch(queue, kernel, 0, 1, NULL);  // note: enqueued here
  // The program sees that the kernel has ended, but OpenCL has not told it so.
  const int seven = 7;
  MUST(clEnqueueSVMMemFill(queue, table, &seven, sizeof seven, sizeof seven, 0, NULL, NULL) | clFlush(queue));
  while (*(volatile int*)table != seven) continue;
  if (!bug) MUST(clFinish(queue));
  clSVMFree(context, (void*)row);  // use-after-free: before the program has waited
  MUST(clFinish(queue));
  clSVMFree(context, table);
}

CASE(memory_is_freed_twice) {
  void* memory = clSVMAlloc(context, 0, kBytes, 0);
  clSVMFree(context, memory);           // note: freed here
  if (bug) clSVMFree(context, memory);  // use-after-free: a second time
}

CASE(kernel_runs_while_coarse_memory_is_mapped) {
  cl_kernel kernel = newKernel("increment");
  int* memory = clSVMAlloc(context, bug ? 0 : kFine, kBytes, 0);
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, memory, kBytes, 0, NULL, NULL);  // note: mapped here
  memset(memory, 0, kBytes);
  MUST(clSetKernelArgSVMPointer(kernel, 0, memory));
  launch(queue, kernel, 0, kCount, NULL);  // race: while they are mapped
  MUST(clEnqueueSVMUnmap(queue, memory, 0, NULL, NULL) | clFinish(queue));
  clSVMFree(context, memory);
}
