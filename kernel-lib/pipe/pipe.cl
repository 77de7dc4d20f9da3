// Pipes. Clang calls these by names of its own, and adds the size and the alignment of a packet.
#include "kernel-lib/abi/services.h"
#include "kernel-lib/sub-group/lanes.h"
#include "kernel-lib/support/opaque.h"

#define TRANSFER(operation, reservation, index) \
  __plumb_pipe_service(operation, __plumb_handle_bits(p), reservation, index, packet, bytes)
#define ASK(operation, reservation, count) \
  __plumb_pipe_service(operation, __plumb_handle_bits(p), reservation, count, NULL, 0)

// The first work-item of a group or a sub-group acts for all of them.
#define DEFINE_END(verb, Verb, suffix)                                                                               \
  int __##verb##_pipe_2(verb##_only pipe char p, void* packet, uint bytes, uint alignment) {                         \
    return TRANSFER(kPlumbPipe##Verb, 0, 0);                                                                         \
  }                                                                                                                  \
  int __##verb##_pipe_4(verb##_only pipe char p, reserve_id_t id, uint index, void* packet, uint bytes,              \
                        uint alignment) {                                                                            \
    return TRANSFER(kPlumbPipe##Verb##Reserved, __plumb_handle_bits(id), index);                                     \
  }                                                                                                                  \
  reserve_id_t __reserve_##verb##_pipe(verb##_only pipe char p, uint count, uint bytes, uint alignment) {            \
    return __plumb_as_reservation(ASK(kPlumbPipeReserve##Verb, 0, count));                                           \
  }                                                                                                                  \
  void __commit_##verb##_pipe(verb##_only pipe char p, reserve_id_t id, uint bytes, uint alignment) {                \
    ASK(kPlumbPipeCommit##Verb, __plumb_handle_bits(id), 0);                                                         \
  }                                                                                                                  \
  reserve_id_t __work_group_reserve_##verb##_pipe(verb##_only pipe char p, uint count, uint bytes, uint alignment) { \
    const ulong id = localLinearId() == 0 ? ASK(kPlumbPipeReserve##Verb, 0, count) : 0;                              \
    return __plumb_as_reservation(work_group_broadcast(id, 0));                                                      \
  }                                                                                                                  \
  void __work_group_commit_##verb##_pipe(verb##_only pipe char p, reserve_id_t id, uint bytes, uint alignment) {     \
    __plumb_barrier();                                                                                               \
    if (localLinearId() == 0) __commit_##verb##_pipe(p, id, bytes, alignment);                                       \
  }                                                                                                                  \
  reserve_id_t __sub_group_reserve_##verb##_pipe(verb##_only pipe char p, uint count, uint bytes, uint alignment) {  \
    const uint first = lowestLane(activeLanes());                                                                    \
    const ulong id = thisLane() == first ? ASK(kPlumbPipeReserve##Verb, 0, count) : 0;                               \
    return __plumb_as_reservation(readLane(id, first));                                                              \
  }                                                                                                                  \
  void __sub_group_commit_##verb##_pipe(verb##_only pipe char p, reserve_id_t id, uint bytes, uint alignment) {      \
    __plumb_sub_group_barrier();                                                                                     \
    if (thisLane() == lowestLane(activeLanes())) __commit_##verb##_pipe(p, id, bytes, alignment);                    \
  }                                                                                                                  \
  uint __get_pipe_num_packets_##suffix(verb##_only pipe char p, uint bytes, uint alignment) {                        \
    return ASK(kPlumbPipeCountPackets, 0, 0);                                                                        \
  }                                                                                                                  \
  uint __get_pipe_max_packets_##suffix(verb##_only pipe char p, uint bytes, uint alignment) {                        \
    return ASK(kPlumbPipeCapacity, 0, 0);                                                                            \
  }
DEFINE_END(read, Read, ro)
DEFINE_END(write, Write, wo)

BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return __plumb_handle_bits(id) != 0; }

// CLK_NULL_RESERVE_ID
reserve_id_t __null_reserve_id(void) { return __plumb_as_reservation(0); }
