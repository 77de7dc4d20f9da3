// A finding about the host. It names places by their CallSites, so it can be composed while a lock is held.
#pragma once

#include <string>
#include <vector>

#include "runtime/checker/call_site.h"

namespace plumbcl::runtime {

struct HostNote {
  std::string message;
  CallSite site = kUnknownCallSite;
};

struct HostFinding {
  // All but its places.
  Finding finding;
  CallSite site = kUnknownCallSite;
  std::vector<HostNote> notes;
};

// Those whose place is unknown are left out.
std::vector<FindingNote> locate(const std::vector<HostNote>& notes);

void report(const HostFinding& found) noexcept;

// Reports what was added to it when it goes out of scope. Declare it before the lock.
class DeferredFindings {
 public:
  DeferredFindings() = default;
  DeferredFindings(const DeferredFindings&) = delete;
  DeferredFindings& operator=(const DeferredFindings&) = delete;
  ~DeferredFindings() {
    for (const HostFinding& found : findings_) report(found);
  }

  void add(HostFinding found) { findings_.push_back(std::move(found)); }

 private:
  std::vector<HostFinding> findings_;
};

// "1 byte", "256 bytes"
std::string bytesText(uint64_t count);

}  // namespace plumbcl::runtime
