// Runs a launch again and again under the specification's freedoms, for as long as that explains differences.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "tools/judge/dispute.h"
#include "tools/judge/worker.h"

namespace plumbcl::judge {

struct TrialRecord {
  uint32_t runs = 0;
  // Those that the kernel has.
  std::set<std::string> freedoms;
  bool subnormals_explained = false;
  // Why what is left open cannot be held against the vendor. Empty if it can.
  std::string doubt;
};

// `ours` are the results that the disputes start from. Each kind of trial may take `limit` in all.
TrialRecord holdTrials(const Subject& subject, const Snapshot& ours, std::deque<Dispute>& disputes, Seconds limit);

}  // namespace plumbcl::judge
