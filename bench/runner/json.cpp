#include <nlohmann/json.hpp>

#include "bench/runner/report.h"

namespace plumbcl::bench {
namespace {

using Json = nlohmann::json;

Json toJson(const std::vector<Driver>& drivers, const std::vector<Row>& rows) {
  Json list = Json::array();
  for (const Row& row : rows) {
    Json entry = {{"family", row.family}, {"name", row.name}, {"unit", row.unit}};
    for (size_t i = 0; i < drivers.size(); ++i) {
      const Result& result = row.results[i];
      if (result.value) entry["values"][drivers[i].name] = *result.value;
      if (!result.failure.empty()) entry["failures"][drivers[i].name] = result.failure;
    }
    if (const std::optional<double> ratio = row.ratio()) entry["ratio"] = *ratio;
    if (row.limit) entry["limit"] = {{"milliseconds", row.limit->milliseconds}, {"bound", row.limit->bound}};
    list.push_back(entry);
  }
  return list;
}

}  // namespace

std::string toJson(const std::vector<Driver>& drivers, const std::vector<Row>& kernels,
                   const std::vector<Row>& overheads, const std::optional<Peaks>& peaks) {
  const Summary summary = summarize(kernels);
  Json report = {{"kernels", toJson(drivers, kernels)}, {"overheads", toJson(drivers, overheads)}};
  for (const Driver& driver : drivers) report["drivers"].push_back(driver.name);
  report["failed"] = summary.failed;
  if (peaks)
    report["peaks"] = {{"operations_per_second", peaks->operations_per_second},
                       {"bytes_per_second", peaks->bytes_per_second}};
  if (summary.compared > 0) {
    report["geometric_mean"] = summary.geometric_mean;
    report["worst"] = summary.worst;
  }
  // A build log need not be UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace plumbcl::bench
