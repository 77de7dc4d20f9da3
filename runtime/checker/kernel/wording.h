// Puts what a launch has run into in words.
#pragma once

#include <span>

#include "runtime/checker/kernel/objects.h"

namespace plumbcl::runtime {

CallChain chainOf(const protocol::CheckSite& site);

// An access, as far as a message needs it.
struct Attempt {
  uint32_t site = 0;
  WorkItemIds who;
  uint32_t object = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

// The work-items of a group or sub-group that are in one place while they should all be together.
struct Party {
  // Nothing for those that have returned or, in a sub-group, gone on.
  std::optional<uint32_t> site;
  uint64_t iteration = 0;
  std::vector<uint32_t> lanes;
};

class Wording {
 public:
  Wording(const Execution& execution, const protocol::CheckTable& table, const LaunchObjects& objects)
      : execution_(execution), table_(table), objects_(objects) {}

  // Out of bounds, or in memory that has been freed.
  Finding stray(const Attempt& attempt) const;
  Finding outsideArray(const Attempt& attempt, int64_t index, uint64_t length) const;
  Finding misaligned(const Attempt& attempt) const;
  Finding readOnly(const Attempt& attempt) const;
  Finding outsideImage(const Attempt& attempt, std::array<int, 3> pixel) const;

  // Only the site and the work-item of `earlier` matter.
  Finding race(Attempt now, Attempt earlier, bool same_value) const;
  Finding unawaitedCopy(uint32_t site, const WorkItemIds& who) const;

  // The first party is at the built-in to blame. `whole` is "group" or "sub-group".
  Finding divergence(uint64_t group, std::span<const Party> parties, const char* whole) const;
  Finding differentCopy(uint32_t site, const WorkItemIds& who) const;

  // Of `attempt`, the object matters only for a write.
  Finding uninitialised(const Attempt& attempt, uint64_t origin) const;
  Finding fault(uint32_t site, const WorkItemIds& who, uint64_t left, uint64_t right) const;

  static FindingKind kindOfFault(protocol::SiteKind kind);

 private:
  Finding start(FindingKind kind, uint32_t site, const WorkItemIds& who) const;
  Finding about(FindingKind kind, const Attempt& attempt) const;
  std::string nameOf(const CheckedMemory& memory) const;
  std::string describe(const CheckedMemory& memory) const;
  std::string describeAccess(uint32_t site) const;
  void noteDeclaration(const CheckedMemory& memory, Finding& finding) const;

  const Execution& execution_;
  const protocol::CheckTable& table_;
  const LaunchObjects& objects_;
};

}  // namespace plumbcl::runtime
