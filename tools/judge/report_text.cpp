// The report for a terminal: the first launch of each kernel that diverges, a line for each kernel, and the answer.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/judge/report.h"

namespace plumbcl::judge {
namespace {

constexpr size_t kMaxDetailed = 20;
constexpr size_t kMaxFindings = 8;
constexpr size_t kMaxSourceBytes = 200;
// A longer name, as SYCL makes, does not push the other rows aside.
constexpr size_t kMaxNameWidth = 40;

class TextWriter {
 public:
  explicit TextWriter(std::ostream& out) : out_(out) {}

  // Names and sources come from a file, and must not steer the terminal.
  void line(size_t indent, std::string text) {
    std::ranges::replace(text, '\t', ' ');
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    out_ << std::string(indent, ' ') << text << '\n';
  }

  void write(const Judgement& judgement) {
    line(0, fmt::format("launch {}, kernel {}: {}", judgement.number, judgement.kernel, nameOf(judgement.verdict)));
    line(2, fmt::format("{} on {}", rangeOf(judgement), judgement.device));
    if (!judgement.reason.empty()) line(2, judgement.reason);
    for (size_t i = 0; i < std::min(judgement.findings.size(), kMaxFindings); ++i) write(judgement.findings[i]);
    if (judgement.findings.size() > kMaxFindings) {
      line(2, fmt::format("and {} more findings", judgement.findings.size() - kMaxFindings));
    }
    for (const Divergence& divergence : judgement.divergences) write(divergence, judgement);
    if (judgement.trials != 0) line(2, trialsOf(judgement));
    for (const std::string& note : judgement.notes) line(2, "note: " + note);
    line(0, "");
  }

 private:
  void quote(size_t indent, const Place& place) {
    const size_t start = place.source.find_first_not_of(" \t");
    if (start == std::string::npos) return;
    line(indent, fmt::format("{:4} | {}", place.line, place.source.substr(start, kMaxSourceBytes)));
  }

  void write(const Finding& finding) {
    for (const auto& [message, place] : finding.remarks) {
      const std::string who = workItemOf(place);
      const std::string where = place.file.empty() ? "" : positionOf(place) + ": ";
      const bool is_first = &message == &finding.remarks.front().message;
      line(2, fmt::format("{}{}: {}{}", where, is_first ? finding.kind : "note", message,
                          who.empty() ? "" : " [" + who + "]"));
      quote(2, place);
    }
  }

  void write(const Divergence& divergence, const Judgement& judgement) {
    line(2, summaryOf(divergence, judgement));
    if (divergence.unexplained == 0) return;
    for (const Difference& difference : divergence.first) {
      line(4, fmt::format("{}: the vendor gave {}, PlumbCL gives {}{}", elementOf(divergence, difference),
                          difference.vendor, difference.expected,
                          difference.ulps ? " (" + counted(*difference.ulps, "ULP)", "ULPs)") : ""));
    }
    for (const std::string& pattern : divergence.patterns) line(4, "pattern: " + pattern);
    if (!divergence.writer) return;
    line(4, writerOf(divergence));
    quote(4, *divergence.writer);
  }

  std::ostream& out_;
};

struct KernelSummary {
  std::string name;
  Tally tally;
  uint64_t most_ulps = 0;
  std::set<std::string> remarks;
};

// In the order of their first launches.
std::vector<KernelSummary> summariesOf(const Report& report) {
  std::vector<KernelSummary> summaries;
  std::map<std::string, size_t> places;
  for (const Judgement& judgement : report.launches()) {
    const auto [place, is_new] = places.try_emplace(judgement.kernel, summaries.size());
    KernelSummary& summary =
        is_new ? summaries.emplace_back(KernelSummary{judgement.kernel}) : summaries[place->second];
    ++summary.tally[judgement.verdict];
    if (diverges(judgement.verdict)) continue;
    if (!judgement.reason.empty()) summary.remarks.insert(judgement.reason);
    summary.remarks.insert(judgement.notes.begin(), judgement.notes.end());
    if (judgement.verdict != Verdict::WithinRounding) continue;
    for (const Divergence& d : judgement.divergences)
      summary.most_ulps = std::max(summary.most_ulps, d.most_ulps.value_or(0));
  }
  return summaries;
}

}  // namespace

void writeText(const Report& report, std::ostream& out) {
  TextWriter writer(out);
  std::set<std::pair<std::string, Verdict>> detailed;
  const Judgement* first = report.firstDivergence();
  for (const Judgement& judgement : report.launches()) {
    // An unchecked launch may still have something to show.
    const bool is_suggestive =
        judgement.verdict == Verdict::Unchecked && !(judgement.findings.empty() && judgement.divergences.empty());
    const bool is_due = detailed.size() < kMaxDetailed || &judgement == first;
    if ((diverges(judgement.verdict) || is_suggestive) && is_due &&
        detailed.emplace(judgement.kernel, judgement.verdict).second) {
      writer.write(judgement);
    }
  }

  const std::vector<KernelSummary> summaries = summariesOf(report);
  size_t width = 0;
  for (const KernelSummary& summary : summaries) width = std::max(width, std::min(summary.name.size(), kMaxNameWidth));
  for (const auto& [name, tally, most_ulps, remarks] : summaries) {
    const std::string distance = most_ulps == 0 ? "" : " (at most " + counted(most_ulps, "ULP)", "ULPs)");
    writer.line(0, fmt::format("{:{}}  {}{}", name, width, tally.text(), distance));
    for (const std::string& remark : remarks) writer.line(2, remark);
  }
  writer.line(0, "");
  for (const std::string& note : report.notes()) writer.line(0, "note: " + note);
  writer.line(0, fmt::format("{}: {}", counted(report.launches().size(), "launch", "launches"), report.tally().text()));
  writer.line(0, report.conclusion());
}

}  // namespace plumbcl::judge
