// Counts the repeats of a finding within a launch, so that only the first costs a message.
#pragma once

#include <map>

#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

class Tally {
 public:
  struct Key {
    FindingKind kind;
    uint32_t site;
    // The object, or the other site.
    uint32_t detail = 0;

    auto operator<=>(const Key&) const = default;
  };

  // False, and counts nothing, for a new one.
  bool countRepeat(const Key& key) {
    const auto found = findings_.find(key);
    if (found != findings_.end()) ++found->second.count;
    return found != findings_.end();
  }

  // At once, since the kernel may never end.
  void reportFirst(const Key& key, Finding finding) {
    report(finding);
    finding.count = 0;
    findings_.emplace(key, std::move(finding));
  }

  void reportRepeats() const {
    for (const auto& [key, finding] : findings_) {
      if (finding.count != 0) report(finding);
    }
  }

 private:
  std::map<Key, Finding> findings_;
};

}  // namespace plumbcl::runtime
