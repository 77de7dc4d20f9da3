// The 64 bits behind a pipe, a reservation, a queue or an event on the device, which OpenCL C lets no cast reveal.
// Lowering answers these calls.
#pragma once

#define DECLARE_HANDLE_BITS(Type) __attribute__((overloadable, const)) ulong __plumb_handle_bits(Type handle);
DECLARE_HANDLE_BITS(read_only pipe char)
DECLARE_HANDLE_BITS(write_only pipe char)
DECLARE_HANDLE_BITS(reserve_id_t)
DECLARE_HANDLE_BITS(queue_t)
DECLARE_HANDLE_BITS(clk_event_t)

__attribute__((const)) reserve_id_t __plumb_as_reservation(ulong bits);
__attribute__((const)) queue_t __plumb_as_queue(ulong bits);
__attribute__((const)) clk_event_t __plumb_as_event(ulong bits);
