#include "tools/judge/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace plumbcl::judge {
namespace {

// Of each verdict.
constexpr uint64_t kMaxIllustrated = 50;

}  // namespace

std::string Tally::text() const {
  std::vector<std::string> parts;
  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] != 0) parts.push_back(fmt::format("{} {}", counts[index], kVerdictNames[index]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void Report::add(Judgement judgement) {
  const bool is_illustrated = tally_[judgement.verdict]++ < kMaxIllustrated;
  if (!is_illustrated || !diverges(judgement.verdict)) judgement.program = nullptr;
  if (!is_illustrated) {
    for (Divergence& divergence : judgement.divergences) divergence.picture = {};
  }
  launches_.push_back(std::move(judgement));
}

void Report::markIncomplete(std::string reason) {
  is_complete_ = false;
  addNote(std::move(reason));
}

const Judgement* Report::firstDivergence() const {
  const auto found = std::ranges::find_if(launches_, diverges, &Judgement::verdict);
  return found == launches_.end() ? nullptr : &*found;
}

std::string Report::conclusion() const {
  if (const Judgement* first = firstDivergence()) {
    return fmt::format("The first launch that diverges is launch {}, of {}: {}.", first->number, first->kernel,
                       nameOf(first->verdict));
  }
  const uint64_t unchecked = tally_[Verdict::Unchecked];
  if (unchecked == launches_.size()) return "No launch could be checked.";
  if (unchecked != 0) return counted(unchecked, "launch", "launches") + " could not be checked.";
  return is_complete_ ? "Every launch agrees with PlumbCL." : "Some launches are missing, and could not be checked.";
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string rangeOf(const Judgement& judgement) {
  const std::string global = fmt::format("{}", fmt::join(judgement.global_size, "x"));
  return judgement.local_size.empty() ? global
                                      : fmt::format("{} in groups of {}", global, fmt::join(judgement.local_size, "x"));
}

std::string positionOf(const Place& place) {
  return place.line == 0 ? place.file : fmt::format("{}:{}", place.file, place.line);
}

std::string workItemOf(const Place& place) {
  if (place.global_id.empty()) return "";
  if (place.global_id.size() == 1) return fmt::format("work-item {}", place.global_id[0]);
  return fmt::format("work-item ({})", fmt::join(place.global_id, ", "));
}

std::string summaryOf(const Divergence& divergence, const Judgement& judgement) {
  const std::string what = divergence.argument ? fmt::format("argument {}, ", *divergence.argument) : "";
  // No trial is held on a kernel with a bug, so there every difference is unexplained.
  const uint64_t count = divergence.unexplained != 0 ? divergence.unexplained : divergence.differing;
  std::string text =
      fmt::format("{}{} {}: {} of {} {}", what, divergence.type_name, divergence.name, count,
                  counted(divergence.elements, "element", "elements"), count == 1 ? "differs" : "differ");
  if (divergence.most_ulps.value_or(0) != 0) text += ", by at most " + counted(*divergence.most_ulps, "ULP", "ULPs");
  if (count != divergence.differing) {
    text += fmt::format("; {} more only by rounding or order", divergence.differing - count);
  } else if (divergence.unexplained == 0 && diverges(judgement.verdict)) {
    text += ", which rounding or order explains";
  }
  return text;
}

std::string elementOf(const Divergence& divergence, const Difference& difference) {
  return fmt::format("{}[{}]{}", divergence.name, difference.element, difference.field);
}

std::string writerOf(const Divergence& divergence) {
  const std::string who = workItemOf(*divergence.writer);
  return fmt::format("{} is written{} at {}", elementOf(divergence, divergence.first.front()),
                     who.empty() ? "" : " by " + who, positionOf(*divergence.writer));
}

std::string trialsOf(const Judgement& judgement) {
  if (judgement.trials == 0) return "";
  if (judgement.freedoms.empty()) return "the specification leaves this kernel no freedom in rounding or order";
  return fmt::format("{} varied {}", counted(judgement.trials, "more run", "more runs"),
                     fmt::join(judgement.freedoms, ", "));
}

}  // namespace plumbcl::judge
