// Sums up the disputes about one output for the report.
#pragma once

#include <span>

#include "tools/judge/dispute.h"
#include "tools/judge/judgement.h"

namespace plumbcl::judge {

struct Evidence {
  Divergence divergence;
  // In the output's memory, of the first difference that is listed.
  uint64_t first_offset = 0;
};

// At least one of the disputes differs.
Evidence evidenceFrom(std::span<const Dispute* const> disputes, const Subject& subject, const Snapshot& ours);

}  // namespace plumbcl::judge
