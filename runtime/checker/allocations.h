// The buffers and SVM allocations of debug contexts, live and lately freed.
//
// Nothing traps the host's stray writes, so they are absorbed and found afterwards. Each allocation lies between red
// zones that hold a pattern, and when it is freed it gets the pattern too and waits in a quarantine.
#pragma once

#include <optional>
#include <span>

#include "runtime/checker/host_finding.h"
#include "runtime/opencl.h"
#include "runtime/storage.h"

namespace plumbcl::runtime {

struct RedZones {
  size_t before = 0;
  size_t after = 0;
};

// For Storage. The zone before is a multiple of the alignment.
RedZones redZonesFor(size_t size, size_t alignment, Storage::Guard guard);
void watchAllocation(std::span<std::byte> bytes, RedZones zones, Storage::Guard guard);
void quarantine(Storage storage) noexcept;
// Returns false if it was empty.
bool emptyQuarantine();

struct SvmAllocation {
  std::span<const std::byte> bytes;
  // As clSVMAlloc got them. Unified shared memory counts as fine-grained.
  cl_svm_mem_flags flags = 0;
  CallSite allocated_at = kUnknownCallSite;
};

// The live one that contains the address.
std::optional<SvmAllocation> findSvm(const void* address);
void noteSvmFlags(const void* start, cl_svm_mem_flags flags);
// The application frees it, or thinks so. An allocation that ends without this has leaked.
void noteSvmFree(const void* start);

struct FreedAllocation {
  std::span<const std::byte> bytes;
  bool is_svm = false;
  CallSite allocated_at = kUnknownCallSite;
  CallSite freed_at = kUnknownCallSite;

  // "an SVM allocation of 64 bytes"
  std::string description() const;
  std::vector<HostNote> hostNotes() const {
    return {{"it was freed here", freed_at}, {"it was allocated here", allocated_at}};
  }
  std::vector<FindingNote> notes() const { return locate(hostNotes()); }
};

// The one in the quarantine that contained the address. Under valgrind there is none, as it has a quarantine of its
// own.
std::optional<FreedAllocation> findFreed(const void* address);

// At launches and waits. It looks just past the end of every SVM allocation, and at the rest of some zones in turn.
void checkSvmZones();
// Those of the allocation that contains the address.
void checkZonesAt(const void* address);
// At exit: every zone, the quarantine, and the SVM that has leaked.
void checkAllAllocations();

}  // namespace plumbcl::runtime
