// vloadn and vstoren.
#include "kernel-lib/vector-data/access.h"

#define DEFINE_LOAD_AND_STORE(N, T)                                                      \
  BUILTIN T##N vload##N(size_t offset, const T* p) { return load##N(AT(p, offset, N)); } \
  BUILTIN void vstore##N(T##N data, size_t offset, T* p) { store(data, AT(p, offset, N)); }
#define DEFINE_FOR_TYPE(T) EACH_VECTOR_WIDTH(DEFINE_LOAD_AND_STORE, T)
EACH_TYPE(DEFINE_FOR_TYPE)
