#include "runtime/code/report.h"

#include <nlohmann/json.hpp>

namespace plumbcl::runtime {

std::string reportOn(const protocol::KernelInfo& kernel, const MachineCode& code) {
  using Json = nlohmann::ordered_json;
  constexpr const char* kExecutorNames[] = {"optimised", "reference", "guarded", "checked"};
  Json assumes = Json::array();
  if (code.facts.no_global_offset) assumes.push_back("no-global-offset");
  if (code.facts.small_range) assumes.push_back("small-range");
  if (code.facts.small_buffers) assumes.push_back("small-buffers");
  if (code.facts.disjoint_buffers) assumes.push_back("disjoint-buffers");

  Json remarks = Json::array();
  for (const auto& [pass, applied, line, message] : code.info.remarks) {
    remarks.push_back({{"pass", pass}, {"applied", applied}, {"line", line}, {"message", message}});
  }

  const Json report{{"kernel", kernel.name},
                    {"executor", kExecutorNames[static_cast<size_t>(code.executor)]},
                    {"width", code.info.width},
                    {"fell_back", !code.failure.empty()},
                    {"fallback_reason", code.failure},
                    {"local_size", code.facts.local_size},
                    {"assumes", assumes},
                    {"remarks", remarks}};
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string reportOn(const Writer& writer) {
  using Json = nlohmann::ordered_json;
  const Json report{{"kernel", writer.kernel},       {"file", writer.where.file},    {"line", writer.where.line},
                    {"column", writer.where.column}, {"atomic", writer.is_atomic},   {"global_id", writer.who.global},
                    {"local_id", writer.who.local},  {"group_id", writer.who.group}, {"type", writer.type},
                    {"defined", writer.is_defined}};
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace plumbcl::runtime
