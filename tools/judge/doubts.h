// Reasons to blame nobody. Each is a sentence for the user, or empty if there is none.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tools/judge/dispute.h"
#include "tools/judge/worker.h"

namespace plumbcl::judge {

// Why our run may rightly have gone otherwise than the vendor's.
std::string unlikeness(const Subject& subject, const Signature& signature, Seconds limit);

// A launch after its trials, which left some differences unexplained.
struct Remainder {
  const Subject& subject;
  const Snapshot& ours;
  const std::vector<Output>& outputs;
  const std::deque<Dispute>& disputes;
  const AskWriters& ask_writers;
  Seconds limit;
};

// Why the specification does not say what those numbers should be.
std::string excuseFor(const Remainder& remainder);

}  // namespace plumbcl::judge
