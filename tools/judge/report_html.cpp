// Fills in page.html and launch.html. The templates escape every value, and the page has no script.
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "tools/judge/rebuild.h"
#include "tools/judge/report.h"

namespace plumbcl::judge {
namespace {

using kainjow::mustache::data;
using List = kainjow::mustache::list;
using Object = kainjow::mustache::object;

constexpr const char* kPage =
#include "page.html.inc"
    ;
constexpr const char* kDetails =
#include "launch.html.inc"
    ;

// In the order of Verdict.
constexpr const char* kStyles[] = {"identical", "rounding", "order", "bug", "differs", "unchecked"};
// Past this, only the launches that do not agree are listed.
constexpr size_t kMaxRows = 2000;
constexpr uint32_t kContextLines = 8;
constexpr uint32_t kCellPixels = 10;

data number(uint64_t value) { return std::to_string(value); }
data textOrFalse(const std::string& text) { return text.empty() ? data(false) : data(text); }

// A rectangle for each run of like cells in a row.
data pictureOf(const Picture& picture) {
  if (picture.cells.empty()) return false;
  constexpr const char* kShades[] = {"same", "explained", "unexplained"};
  List runs;
  for (size_t start = 0, end = 1; start < picture.cells.size(); start = end++) {
    while (end < picture.cells.size() && end % picture.columns != 0 && picture.cells[end] == picture.cells[start])
      ++end;
    runs.emplace_back(Object{{"x", number(start % picture.columns)},
                             {"y", number(start / picture.columns)},
                             {"length", number(end - start)},
                             {"shade", kShades[static_cast<size_t>(picture.cells[start])]}});
  }
  return Object{{"columns", number(picture.columns)},
                {"rows", number((picture.cells.size() + picture.columns - 1) / picture.columns)},
                {"pixels", number(picture.columns * kCellPixels)},
                {"runs", runs},
                {"caption", picture.caption}};
}

data divergenceOf(const Divergence& divergence, const Judgement& judgement) {
  List first;
  for (const Difference& difference : divergence.first) {
    first.emplace_back(Object{{"element", elementOf(divergence, difference)},
                              {"vendor", difference.vendor},
                              {"expected", difference.expected},
                              {"ulps", difference.ulps ? std::to_string(*difference.ulps) : ""}});
  }
  return Object{{"summary", summaryOf(divergence, judgement)},
                {"first", first},
                {"has_ulps", divergence.most_ulps.has_value()},
                {"patterns", List(divergence.patterns.begin(), divergence.patterns.end())},
                {"writer", textOrFalse(divergence.writer ? writerOf(divergence) : "")},
                {"picture", pictureOf(divergence.picture)}};
}

std::vector<const Place*> placesIn(const Judgement& judgement) {
  std::vector<const Place*> places;
  for (const Finding& finding : judgement.findings) {
    for (const Remark& remark : finding.remarks) places.push_back(&remark.place);
  }
  for (const Divergence& divergence : judgement.divergences) {
    if (divergence.writer && divergence.unexplained != 0) places.push_back(&*divergence.writer);
  }
  return places;
}

// The lines around those that the report names, or the start of the text if it names none.
List excerptOf(const std::string& text, const std::vector<const Place*>& places) {
  std::vector<std::string> lines;
  std::istringstream stream(text.c_str());
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, line.find('\r')));
  std::set<uint32_t> marked;
  for (const Place* place : places) {
    const bool is_here = place->line != 0 && place->line <= lines.size() && !place->source.empty();
    if (is_here && lines[place->line - 1].starts_with(place->source)) marked.insert(place->line);
  }
  List excerpt;
  for (uint32_t line = 1; line <= lines.size(); ++line) {
    const auto near = marked.lower_bound(line - std::min(line, kContextLines));
    if (places.empty() ? line > 8 * kContextLines : near == marked.end() || *near > line + kContextLines) continue;
    excerpt.emplace_back(Object{{"line", number(line)}, {"text", lines[line - 1]}, {"marked", marked.contains(line)}});
  }
  return excerpt;
}

List excerptsOf(const Judgement& judgement) {
  List excerpts;
  const auto add = [&](const std::string& name, const std::string& text) {
    const List lines = excerptOf(text, placesIn(judgement));
    if (!lines.empty()) excerpts.emplace_back(Object{{"file", name}, {"lines", lines}});
  };
  if (judgement.program == nullptr) return excerpts;
  for (size_t index = 0; const capture::Unit& unit : judgement.program->units) {
    add(nameOfUnit(*judgement.program, index++), unit.source);
    for (const auto& [name, text] : unit.headers) add(name, text);
  }
  return excerpts;
}

bool hasDetails(const Judgement& judgement) {
  return judgement.program != nullptr ||
         std::ranges::any_of(judgement.divergences, [](const Divergence& d) { return !d.picture.cells.empty(); });
}

std::string gistOf(const Judgement& judgement) {
  if (!judgement.reason.empty()) return judgement.reason;
  if (!judgement.findings.empty()) {
    return judgement.findings[0].kind + " at " + positionOf(judgement.findings[0].remarks[0].place);
  }
  if (!judgement.divergences.empty()) return summaryOf(judgement.divergences[0], judgement);
  return judgement.notes.empty() ? "" : judgement.notes[0];
}

Object rowOf(const Judgement& judgement) {
  return {{"number", number(judgement.number)},
          {"kernel", judgement.kernel},
          {"range", rangeOf(judgement)},
          {"verdict", std::string(nameOf(judgement.verdict))},
          {"style", kStyles[static_cast<size_t>(judgement.verdict)]},
          {"gist", gistOf(judgement)},
          {"has_details", hasDetails(judgement)}};
}

data detailsOf(const Judgement& judgement) {
  List findings;
  for (const auto& [kind, remarks, json] : judgement.findings) {
    for (const Remark& remark : remarks) {
      findings.emplace_back(Object{{"kind", &remark == &remarks.front() ? kind : "note"},
                                   {"position", positionOf(remark.place)},
                                   {"message", remark.message},
                                   {"work_item", textOrFalse(workItemOf(remark.place))}});
    }
  }
  List divergences;
  for (const Divergence& divergence : judgement.divergences) divergences.push_back(divergenceOf(divergence, judgement));
  List remarks(judgement.notes.begin(), judgement.notes.end());
  if (!judgement.reason.empty()) remarks.emplace_back(judgement.reason);
  if (judgement.trials != 0) remarks.emplace_back(trialsOf(judgement));

  Object details = rowOf(judgement);
  details.insert({{"device", judgement.device},
                  {"findings", findings},
                  {"divergences", divergences},
                  {"remarks", remarks},
                  {"excerpts", excerptsOf(judgement)}});
  return details;
}

}  // namespace

void writeHtml(const Report& report, std::ostream& out) {
  List counts;
  for (size_t index = 0; index < kVerdictNames.size(); ++index) {
    if (report.tally().counts[index] == 0) continue;
    counts.emplace_back(Object{{"count", number(report.tally().counts[index])},
                               {"verdict", std::string(kVerdictNames[index])},
                               {"style", kStyles[index]}});
  }
  List rows;
  List diverging;
  List others;
  for (const Judgement& judgement : report.launches()) {
    const bool matters = diverges(judgement.verdict) || judgement.verdict == Verdict::Unchecked;
    if (rows.size() < (matters ? 2 * kMaxRows : kMaxRows)) rows.emplace_back(rowOf(judgement));
    if (hasDetails(judgement)) (diverges(judgement.verdict) ? diverging : others).push_back(detailsOf(judgement));
  }
  const uint64_t unlisted = report.launches().size() - rows.size();
  kainjow::mustache::mustache page(kPage);
  page.render(Object{{"conclusion", report.conclusion()},
                     {"counts", counts},
                     {"notes", List(report.notes().begin(), report.notes().end())},
                     {"launches", rows},
                     {"unlisted", unlisted == 0 ? data(false) : number(unlisted)},
                     {"diverging", diverging},
                     {"others", others},
                     {"details", kainjow::mustache::partial([] { return kDetails; })}},
              out);
}

}  // namespace plumbcl::judge
