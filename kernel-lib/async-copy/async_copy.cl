// Copies between global and local memory. Each work-item copies its share at once, with neighbours taking neighbouring
// elements, so waiting for any event is a barrier.
#include "kernel-lib/support/for_each.h"
#include "kernel-lib/support/group.h"

// Element is T##N, except that three components are copied as four.
#define DEFINE_COPIES(T, N, Element, To, From, to_stride, from_stride)                                           \
  BUILTIN event_t async_work_group_strided_copy(To T##N* to, const From T##N* from, size_t count, size_t stride, \
                                                event_t event) {                                                 \
    for (size_t i = localLinearId(); i < count; i += localLinearSize()) {                                        \
      ((To Element*)to)[i * to_stride] = ((const From Element*)from)[i * from_stride];                           \
    }                                                                                                            \
    return event;                                                                                                \
  }                                                                                                              \
  BUILTIN event_t async_work_group_copy(To T##N* to, const From T##N* from, size_t count, event_t event) {       \
    return async_work_group_strided_copy(to, from, count, 1, event);                                             \
  }

// The processor's own prefetcher does better than a hint from every work-item.
#define DEFINE_FOR_WIDTH(T, N, Element)                      \
  DEFINE_COPIES(T, N, Element, __local, __global, 1, stride) \
  DEFINE_COPIES(T, N, Element, __global, __local, stride, 1) \
  BUILTIN void prefetch(const __global T##N* p, size_t count) {}

#define DEFINE_FOR_TYPE(T)     \
  DEFINE_FOR_WIDTH(T, , T)     \
  DEFINE_FOR_WIDTH(T, 2, T##2) \
  DEFINE_FOR_WIDTH(T, 3, T##4) \
  DEFINE_FOR_WIDTH(T, 4, T##4) \
  DEFINE_FOR_WIDTH(T, 8, T##8) \
  DEFINE_FOR_WIDTH(T, 16, T##16)
EACH_TYPE(DEFINE_FOR_TYPE)

BUILTIN void wait_group_events(int count, event_t* events) { __plumb_barrier(); }
