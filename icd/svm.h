// What shared virtual memory and unified shared memory have in common.
#pragma once

#include "icd/memory.h"

namespace plumbcl::icd {

// For a new allocation.
void validateSvmExtent(size_t size, cl_uint alignment);

// Any pointer will do. One into an allocation of the context's is checked against its end.
Location locateSvm(const Queue& queue, const void* pointer, size_t size);

// The whole of the entry points that the two have under different names.
cl_int svmCopyEntry(cl_command_type type, cl_command_queue handle, cl_bool blocking, void* destination,
                    const void* source, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event,
                    const char* function = __builtin_FUNCTION());
cl_int svmFillEntry(cl_command_type type, cl_command_queue handle, void* pointer, const void* pattern_bytes,
                    size_t pattern_size, size_t size, cl_uint num_waits, const cl_event* waits, cl_event* event,
                    const char* function = __builtin_FUNCTION());

}  // namespace plumbcl::icd
