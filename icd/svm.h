// What shared virtual memory and unified shared memory have in common.
#pragma once

#include <memory>
#include <span>

#include "icd/memory.h"

namespace plumbcl::icd {

// For a new allocation.
void validateSvmExtent(size_t size, cl_uint alignment);

// Any pointer will do. One into an allocation of the context's is checked against its end.
Location locateSvm(const Queue& queue, const void* pointer, size_t size);

std::unique_ptr<Command> makeSvmCopy(const Queue& queue, cl_command_type type, void* destination, const void* source,
                                     size_t size);
std::unique_ptr<Command> makeSvmFill(const Queue& queue, cl_command_type type, void* pointer,
                                     std::span<const std::byte> pattern, size_t size);

}  // namespace plumbcl::icd
