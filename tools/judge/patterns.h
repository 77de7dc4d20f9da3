// Looks for what wrong values have in common, since that often names the fault.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/judge/outputs.h"
#include "tools/judge/subject.h"

namespace plumbcl::judge {

struct Mismatch {
  const Column* column = nullptr;
  uint64_t index = 0;
  Rank vendor = 0;
  Rank ours = 0;

  NumberType type() const { return column->type(); }
  uint64_t element() const { return column->elementOf(index); }
  uint64_t offset() const { return column->offsetOf(index); }
};

// Sentences that are true of all the mismatches, which belong to one output and ascend by offset.
std::vector<std::string> patternsIn(std::span<const Mismatch> mismatches, const Snapshot& before, const Snapshot& ours);

}  // namespace plumbcl::judge
