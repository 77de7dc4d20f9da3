// The checks that buffers, images and SVM share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "icd/entry.h"
#include "runtime/memory.h"
#include "runtime/queue.h"
#include "runtime/transfer.h"

namespace plumbcl::icd {

void validateMemoryFlags(cl_mem_flags flags);
void validateHostPointer(cl_mem_flags flags, const void* host_pointer);
// The flags of an object that shares its parent's bytes: the given ones, which may only narrow, and those inherited.
cl_mem_flags inheritFlags(const Memory& parent, cl_mem_flags flags);
// No property is defined, so the list must be null or empty.
std::vector<cl_mem_properties> memoryProperties(const cl_mem_properties* list);

void validateMapFlags(cl_map_flags flags);
void validateMigrationFlags(cl_mem_migration_flags flags);
std::span<const std::byte> fillPattern(const void* pattern, size_t size);

void requireHostMayRead(const Memory& memory);
void requireHostMayWrite(const Memory& memory);
void requireNoOverlap(const Location& to, const Location& from, Extent extent);

// False if the bytes start in one of the context's SVM allocations and run past its end.
bool staysWithinSvm(Context& context, const void* pointer, size_t size);

// A memory object that a command on this queue may use.
template <typename T>
Ref<T> lookupFor(const Queue& queue, cl_mem handle) {
  Ref<T> memory = lookup<T>(handle);
  requireSameContext(*memory, queue, "the memory object and the queue belong to different contexts");
  return memory;
}

// Checks the flags, maps the region and returns its start.
void* submitMap(Queue& queue, cl_command_type type, const Location& region, Extent extent, cl_map_flags flags,
                const WaitList& waits, cl_bool blocking, cl_event* event);

}  // namespace plumbcl::icd
