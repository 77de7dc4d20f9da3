#include "tools/judge/answers.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <sstream>

namespace plumbcl::judge {
namespace {

using Json = nlohmann::json;

Place placeIn(const Json& object) {
  return {object.value("file", ""), object.value("line", 0U), object.value("source", ""),
          object.value("global_id", std::vector<uint64_t>())};
}

Remark remarkIn(const Json& object) { return {object.value("message", ""), placeIn(object)}; }

}  // namespace

Layout parseLayout(const std::string& json) {
  using enum NumberType::Kind;
  const Json object = Json::parse(json);
  Layout layout{.size = object.at("size")};
  for (const Json& entry : object.at("fields")) {
    const std::string kind = entry.at("kind");
    const NumberType type{kind == "real" ? Real : kind == "signed" ? Signed : Unsigned, entry.at("size")};
    Field field{entry.at("name"), type, entry.at("offset"), entry.at("count")};
    if (type.size > sizeof(Rank) || !std::has_single_bit(type.size)) {
      field.count *= type.size;
      field.type = {Unsigned, 1};
    }
    layout.fields.push_back(std::move(field));
  }
  return layout;
}

std::vector<std::string> parseFreedoms(const std::string& json, bool applied) {
  const Json report = Json::parse(json);
  std::vector<std::string> freedoms;
  for (const Json& remark : report.at("remarks")) {
    if (remark.at("pass") == "vary" && remark.at("applied") == applied) freedoms.push_back(remark.at("message"));
  }
  return freedoms;
}

Write parseWrite(const std::string& json) {
  const Json object = Json::parse(json);
  return {placeIn(object), object.at("type"), object.at("defined")};
}

Journal parseJournal(const std::string& lines) {
  Journal journal;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    // A run that was stopped may have left half a line.
    const Json object = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!object.is_object()) continue;
    if (object.value("event", "") == "unchecked") journal.gaps.push_back(object.value("message", ""));
    // The host is ours here, not the user's.
    const std::string kind = object.value("kind", "");
    if (object.value("kernel", "").empty() || kind == "api" || kind == "leak" || kind == "host-pointer") continue;
    Finding finding{kind, {remarkIn(object)}, line};
    for (const Json& note : object.value("notes", Json::array())) finding.remarks.push_back(remarkIn(note));
    journal.findings.push_back(std::move(finding));
  }
  return journal;
}

}  // namespace plumbcl::judge
