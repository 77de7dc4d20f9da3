// Address space qualifier functions. Clang calls to_global and its kin by these unmangled names.
#include "kernel-lib/abi/primitives.h"
#include "kernel-lib/support/builtin.h"

HELPER bool isLocal(const void* p) { return (p != NULL) & (__plumb_is_local(p) != 0); }
HELPER bool isPrivate(const void* p) { return (p != NULL) & (__plumb_is_private(p) != 0); }

__global void* __to_global(void* p) { return (__global void*)(isLocal(p) || isPrivate(p) ? NULL : p); }
__local void* __to_local(void* p) { return (__local void*)(isLocal(p) ? p : NULL); }
__private void* __to_private(void* p) { return (__private void*)(isPrivate(p) ? p : NULL); }

BUILTIN cl_mem_fence_flags get_fence(const void* p) { return isLocal(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(void* p) { return get_fence((const void*)p); }
