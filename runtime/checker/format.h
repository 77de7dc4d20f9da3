// A finding in words, and as JSON.
#pragma once

#include <string>
#include <string_view>

#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

inline std::string_view reportedName(FindingKind kind) {
  return kFindingKindNames[static_cast<size_t>(kind == FindingKind::SameValueRace ? FindingKind::Race : kind)];
}

// "program.cl:4:12", or less.
std::string positionOf(const CallChain& chain);

// Whole lines, in the manner of a compiler.
std::string formatText(const Finding& finding);

// One line each.
std::string formatJson(const Finding& finding);
std::string formatJsonEvent(std::string_view event, std::string_view message);

}  // namespace plumbcl::runtime
