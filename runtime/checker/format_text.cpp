#include <algorithm>
#include <functional>

#include "runtime/checker/format.h"
#include "runtime/checker/source_text.h"

namespace plumbcl::runtime {
namespace {

// Generated sources can have a whole program on one line.
constexpr size_t kMaxQuotedBytes = 160;
constexpr size_t kGutterWidth = 5;

std::string positionOf(const SourceLocation& location) {
  std::string text = location.file;
  if (location.line != 0) text += ':' + std::to_string(location.line);
  if (location.line != 0 && location.column != 0) text += ':' + std::to_string(location.column);
  return text;
}

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

// The line under its number, and a caret under the column.
std::string quote(const SourceLocation& location, const protocol::Program* program) {
  std::string text = sourceLine(location, program);
  if (text.empty()) return {};
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  const size_t column = std::min<size_t>(std::max(location.column, 1U) - 1, text.size());
  size_t start = text.size() > kMaxQuotedBytes && column > kMaxQuotedBytes / 2 ? column - kMaxQuotedBytes / 2 : 0;
  size_t end = std::min(start + kMaxQuotedBytes, text.size());
  while (start > 0 && continuesCharacter(text[start])) --start;
  while (continuesCharacter(text[end])) ++end;

  std::string number = std::to_string(location.line);
  number.insert(0, kGutterWidth - std::min(kGutterWidth, number.size()), ' ');
  const std::string lead = start > 0 ? "..." : "";
  std::string lines = number + " | " + lead + text.substr(start, end - start) + (end < text.size() ? "...\n" : "\n");
  if (location.column == 0) return lines;
  const size_t indent = lead.size() + std::count_if(&text[start], &text[column], std::not_fn(continuesCharacter));
  return lines + std::string(number.size(), ' ') + " | " + std::string(indent, ' ') + "^\n";
}

std::string idText(const std::array<uint64_t, 3>& id, uint32_t dimensions) {
  std::string text = std::to_string(id[0]);
  for (uint32_t d = 1; d < std::min(dimensions, 3U); ++d) text += ", " + std::to_string(id[d]);
  return dimensions > 1 ? '(' + text + ')' : text;
}

std::string describe(const WorkItemIds& item) {
  return "work-item " + idText(item.global, item.dimensions) + " (local id " + idText(item.local, item.dimensions) +
         " in group " + idText(item.group, item.dimensions) + ')';
}

std::string describe(const CallChain& chain, const protocol::Program* program) {
  if (chain.empty()) return {};
  std::string text = quote(chain[0], program);
  for (size_t i = 1; i < chain.size(); ++i) {
    const std::string& callee = chain[i - 1].function;
    text += (callee.empty() ? "  called from " : "  in " + callee + ", called from ") + positionOf(chain[i]) + '\n';
  }
  return text;
}

}  // namespace

std::string positionOf(const CallChain& chain) {
  return chain.empty() || chain[0].file.empty() ? "plumbcl" : positionOf(chain[0]);
}

std::string formatText(const Finding& finding) {
  std::string text = positionOf(finding.where) + ": error: " + finding.message + " [";
  text.append(reportedName(finding.kind)).append("]\n") += describe(finding.where, finding.program);

  std::string circumstances;
  if (!finding.kernel.empty()) circumstances += ", in kernel " + finding.kernel;
  if (finding.work_item) circumstances += (finding.count > 1 ? ", first by " : ", by ") + describe(*finding.work_item);
  if (finding.count > 1) circumstances += ", " + std::to_string(finding.count) + " times";
  if (!circumstances.empty()) text += ' ' + circumstances.substr(1) + '\n';

  for (const FindingNote& note : finding.notes) {
    text += positionOf(note.where) + ": note: " + note.message + '\n' + describe(note.where, finding.program);
    if (note.work_item) text += "  by " + describe(*note.work_item) + '\n';
  }
  return text;
}

}  // namespace plumbcl::runtime
