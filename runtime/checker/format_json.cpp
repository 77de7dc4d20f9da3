// The names of the fields are part of the interface; docs/debugging.md lists them.
#include <nlohmann/json.hpp>

#include "runtime/checker/format.h"
#include "runtime/checker/source_text.h"

namespace plumbcl::runtime {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMaxSourceBytes = 1024;

void addLocation(Json& object, const SourceLocation& location) {
  object["file"] = location.file;
  object["line"] = location.line;
  object["column"] = location.column;
  object["function"] = location.function;
}

void addPlace(Json& object, const CallChain& chain, const std::optional<WorkItemIds>& item,
              const protocol::Program* program) {
  const SourceLocation innermost = chain.empty() ? SourceLocation() : chain[0];
  addLocation(object, innermost);
  object["source"] = sourceLine(innermost, program).substr(0, kMaxSourceBytes);
  for (size_t i = 1; i < chain.size(); ++i) addLocation(object["callers"][i - 1], chain[i]);
  if (!item) return;
  object["global_id"] = item->global;
  object["local_id"] = item->local;
  object["group_id"] = item->group;
}

// Sources and paths need not be UTF-8.
std::string lineOf(const Json& object) { return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string formatJson(const Finding& finding) {
  Json object{{"kind", reportedName(finding.kind)}, {"kernel", finding.kernel}, {"message", finding.message}};
  addPlace(object, finding.where, finding.work_item, finding.program);
  if (!finding.argument.empty()) object["argument"] = finding.argument;
  if (finding.offset) object["offset"] = *finding.offset;
  if (finding.size) object["size"] = *finding.size;
  if (finding.object_size) object["object_size"] = *finding.object_size;
  if (finding.kind == FindingKind::SameValueRace) object["same_value"] = true;
  object["count"] = finding.count;
  for (const FindingNote& note : finding.notes) {
    Json entry{{"message", note.message}};
    addPlace(entry, note.where, note.work_item, finding.program);
    object["notes"].push_back(std::move(entry));
  }
  return lineOf(object);
}

std::string formatJsonEvent(std::string_view event, std::string_view message) {
  return lineOf({{"event", event}, {"message", message}});
}

}  // namespace plumbcl::runtime
