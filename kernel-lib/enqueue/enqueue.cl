// Device-side enqueue. compiler/frontend/blocks.h brings every form of enqueue_kernel, and of the queries about blocks,
// to the two functions at the top.
#include "kernel-lib/abi/services.h"
#include "kernel-lib/support/builtin.h"
#include "kernel-lib/support/opaque.h"

HELPER int submit(uint operation, queue_t queue, struct PlumbCommand* command, clk_event_t* event) {
  command->wants_event = event != NULL;
  const long result = __plumb_queue_service(operation, __plumb_handle_bits(queue), 0, command);
  if (result < 0) return result;
  if (event != NULL) *event = __plumb_as_event(result);
  return CLK_SUCCESS;
}

int __enqueue_block(queue_t queue, const struct PlumbRange* range, uint wait_count, const ulong* waits,
                    clk_event_t* event, uint block, const void* captures, const ulong* local_sizes) {
  struct PlumbCommand command = {waits, wait_count, 0, block, range, captures, local_sizes};
  return submit(kPlumbEnqueueBlock, queue, &command, event);
}

uint __query_block(uint operation, uint block, const struct PlumbRange* range) {
  return __plumb_queue_service(operation, block, 0, range);
}

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t* waits, clk_event_t* event) {
  struct PlumbCommand command = {(const ulong*)waits, wait_count, 0, 0, NULL, NULL, NULL};
  return submit(kPlumbEnqueueMarker, queue, &command, event);
}

HELPER long actOn(clk_event_t event, uint operation, int number, const void* data) {
  return __plumb_queue_service(operation, __plumb_handle_bits(event), number, data);
}

BUILTIN queue_t get_default_queue(void) {
  return __plumb_as_queue(__plumb_queue_service(kPlumbDefaultQueue, 0, 0, NULL));
}
BUILTIN clk_event_t create_user_event(void) {
  return __plumb_as_event(__plumb_queue_service(kPlumbCreateUserEvent, 0, 0, NULL));
}
BUILTIN void retain_event(clk_event_t event) { actOn(event, kPlumbRetainEvent, 0, NULL); }
BUILTIN void release_event(clk_event_t event) { actOn(event, kPlumbReleaseEvent, 0, NULL); }
BUILTIN bool is_valid_event(clk_event_t event) { return actOn(event, kPlumbIsValidEvent, 0, NULL) != 0; }
BUILTIN void set_user_event_status(clk_event_t event, int status) {
  actOn(event, kPlumbSetUserEventStatus, status, NULL);
}

// The times read as zero until the command completes. These stores are also what the debug device checks.
BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, __global void* value) {
  if (name != CLK_PROFILING_COMMAND_EXEC_TIME || value == NULL) return;
  __global ulong* times = value;
  times[0] = times[1] = 0;
  actOn(event, kPlumbCaptureProfile, 0, times);
}

// CLK_NULL_QUEUE and CLK_NULL_EVENT, and what `==` compares.
queue_t __null_queue(void) { return __plumb_as_queue(0); }
clk_event_t __null_event(void) { return __plumb_as_event(0); }
ulong __bits_of_queue(queue_t queue) { return __plumb_handle_bits(queue); }
ulong __bits_of_event(clk_event_t event) { return __plumb_handle_bits(event); }
