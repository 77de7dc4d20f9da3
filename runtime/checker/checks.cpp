#include "runtime/checker/checks.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "runtime/settings.h"

namespace plumbcl::runtime {
namespace {

std::optional<FindingKind> kindNamed(std::string_view name) {
  const auto* found = std::ranges::find(kFindingKindNames, name);
  if (found == kFindingKindNames.end()) return std::nullopt;
  return static_cast<FindingKind>(found - kFindingKindNames.begin());
}

bool covers(FindingKind named, FindingKind kind) {
  return named == kind || (named == FindingKind::Race && kind == FindingKind::SameValueRace);
}

// Those that "all" stands for.
void setUsual(CheckSet& checks, bool on) {
  for (size_t index = 0; index < kFindingKindNames.size(); ++index) {
    if (const auto kind = static_cast<FindingKind>(index); kind != FindingKind::SameValueRace) checks.set(kind, on);
  }
}

struct Suppression {
  // Empty for any.
  std::optional<FindingKind> kind;
  std::string file;
  uint32_t line = 0;

  bool matches(FindingKind found, const SourceLocation& location) const {
    return (!kind || covers(*kind, found)) && line == location.line &&
           (location.file == file || location.file.ends_with('/' + file));
  }
};

// [KIND:]FILE:LINE
std::optional<Suppression> parseSuppression(std::string_view text) {
  Suppression suppression;
  const size_t last = text.rfind(':');
  if (last == std::string_view::npos) return std::nullopt;
  const auto [end, error] = std::from_chars(text.begin() + last + 1, text.end(), suppression.line);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  text = text.substr(0, last);
  if (const size_t first = text.find(':'); first != std::string_view::npos) {
    suppression.kind = kindNamed(text.substr(0, first));
    if (!suppression.kind) return std::nullopt;
    text.remove_prefix(first + 1);
  }
  suppression.file = text;
  return suppression;
}

struct Choice {
  CheckSet checks;
  std::vector<Suppression> suppressions;
  // What made no sense.
  std::vector<std::string> complaints;

  Choice() {
    chooseKinds(settings().checks);
    for (const std::string& text : settings().suppressions) {
      if (const std::optional<Suppression> suppression = parseSuppression(text)) {
        suppressions.push_back(*suppression);
      } else {
        complaints.push_back("ignoring '" + text + "' in PLUMBCL_SUPPRESS: expected FILE:LINE or KIND:FILE:LINE");
      }
    }
  }

  // A list that starts with +NAME or -NAME changes the usual choice; any other replaces it.
  void chooseKinds(const std::vector<std::string>& items) {
    setUsual(checks, items.empty() || items[0].starts_with('-') || items[0].starts_with('+'));
    for (const std::string& item : items) {
      const bool on = !item.starts_with('-');
      const std::string name = item.substr(!on || item.starts_with('+') ? 1 : 0);
      if (name == "all") {
        setUsual(checks, on);
      } else if (const std::optional<FindingKind> kind = kindNamed(name)) {
        checks.set(*kind, on);
        if (on && kind == FindingKind::SameValueRace) checks.set(FindingKind::Race, true);
      } else {
        return refuseKind(name);
      }
    }
  }

  void refuseKind(const std::string& name) {
    std::string complaint = "ignoring PLUMBCL_CHECKS: there is no check '" + name + "'; expected all";
    for (const std::string_view known : kFindingKindNames) complaint.append(", ").append(known);
    complaints.push_back(complaint);
    checks = {};
    setUsual(checks, true);
  }
};

const Choice& choice() {
  static const Choice* const instance = [] {
    const auto* made = new Choice;
    for (const std::string& complaint : made->complaints) reportUnchecked(complaint);
    return made;
  }();
  return *instance;
}

// "plumbcl: ignore" covers every kind, unless the names of some follow it.
bool commentSuppresses(FindingKind kind, std::string_view text) {
  constexpr std::string_view kMark = "plumbcl: ignore";
  const size_t mark = text.find(kMark);
  if (mark == std::string_view::npos) return false;
  bool names_any = false;
  for (size_t start = mark + kMark.size(); (start = text.find_first_not_of(" \t,", start)) != std::string_view::npos;) {
    const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", start);
    const std::string_view word = text.substr(start, end - start);
    if (word.empty()) break;
    if (const std::optional<FindingKind> named = kindNamed(word); named && covers(*named, kind)) return true;
    names_any = true;
    start = end;
  }
  return !names_any;
}

}  // namespace

CheckSet enabledChecks() { return choice().checks; }

CheckSet checksFor(const std::string& kernel) {
  const std::vector<std::string>& patterns = settings().check_kernels;
  bool chosen = patterns.empty() || patterns[0].starts_with('-');
  for (const std::string& pattern : patterns) {
    const bool leaves_out = pattern.starts_with('-');
    if (fnmatch(&pattern[leaves_out ? 1 : 0], kernel.c_str(), 0) == 0) chosen = !leaves_out;
  }
  return chosen ? enabledChecks() : CheckSet();
}

bool isSuppressed(FindingKind kind, const SourceLocation& location, std::string_view line_text) {
  return commentSuppresses(kind, line_text) ||
         std::ranges::any_of(choice().suppressions, [&](const Suppression& s) { return s.matches(kind, location); });
}

}  // namespace plumbcl::runtime
