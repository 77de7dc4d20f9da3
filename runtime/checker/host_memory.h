// Touching memory that the application may have unmapped. The system does the copying, so a bad address is an error
// code and needs no signal handler.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/error.h"

namespace plumbcl::runtime {

// Returns how many bytes were copied before one could not be read or written. The ranges do not overlap.
size_t copyCarefully(void* to, const void* from, size_t size);

// Writes just those bytes of `now` that differ from `before`, since the others may be somebody else's to change.
void writeChanges(std::span<std::byte> to, const std::byte* now, const std::byte* before);

bool isReadable(const void* address);

// The part of a transfer that could not be made. It starts at the same distance from `to` and from `from`.
class HostFault : public Error {
 public:
  HostFault(const std::byte* to, const std::byte* from)
      : Error(CL_INVALID_HOST_PTR, "the host's memory is not accessible"), to(to), from(from) {}

  const std::byte* to;
  const std::byte* from;
};

// Whether transfers should use copyOrThrow.
bool guardsTransfers();
void copyOrThrow(std::byte* to, const std::byte* from, size_t size);

}  // namespace plumbcl::runtime
