// The names of the fields are part of the interface; docs/comparing.md lists them.
#include <nlohmann/json.hpp>

#include "tools/judge/report.h"

namespace plumbcl::judge {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

template <typename Value>
Json orNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json toJson(const Divergence& divergence) {
  Json first = Json::array();
  for (const auto& [element, field, vendor, expected, ulps] : divergence.first) {
    first.push_back(
        {{"index", element}, {"field", field}, {"vendor", vendor}, {"expected", expected}, {"ulps", orNull(ulps)}});
  }
  Json writer;
  if (const std::optional<Place>& place = divergence.writer) {
    writer = {{"file", place->file}, {"line", place->line}, {"source", place->source}, {"global_id", place->global_id}};
  }
  return {{"argument", orNull(divergence.argument)},
          {"name", divergence.name},
          {"type", divergence.type_name},
          {"elements", divergence.elements},
          {"differing", divergence.differing},
          {"unexplained", divergence.unexplained},
          {"max_ulps", orNull(divergence.most_ulps)},
          {"first", std::move(first)},
          {"writer", std::move(writer)},
          {"patterns", divergence.patterns}};
}

Json toJson(const Judgement& judgement) {
  Json object{{"number", judgement.number},         {"kernel", judgement.kernel},
              {"device", judgement.device},         {"global_size", judgement.global_size},
              {"local_size", judgement.local_size}, {"verdict", nameOf(judgement.verdict)},
              {"reason", judgement.reason},         {"notes", judgement.notes},
              {"freedoms", judgement.freedoms},     {"trials", judgement.trials},
              {"findings", Json::array()},          {"differences", Json::array()}};
  for (const Finding& finding : judgement.findings) object["findings"].push_back(Json::parse(finding.json));
  for (const Divergence& divergence : judgement.divergences) object["differences"].push_back(toJson(divergence));
  return object;
}

// Sources and names need not be UTF-8.
std::string textOf(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

void writeJson(const Report& report, std::ostream& out) {
  Json counts;
  for (size_t index = 0; index < kVerdictNames.size(); ++index)
    counts[kVerdictNames[index]] = report.tally().counts[index];
  const Judgement* first = report.firstDivergence();
  std::string head = textOf({{"format", kFormat},
                             {"complete", report.isComplete()},
                             {"counts", std::move(counts)},
                             {"first_divergence", first != nullptr ? Json(first->number) : Json()},
                             {"notes", report.notes()}});
  // The object is left open, so that only one launch at a time is held as JSON.
  head.back() = ',';
  out << head << R"("launches":[)";
  for (const char* separator = "\n"; const Judgement& judgement : report.launches()) {
    out << std::exchange(separator, ",\n") << textOf(toJson(judgement));
  }
  out << "]}\n";
}

}  // namespace plumbcl::judge
