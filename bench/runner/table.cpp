#include <fmt/format.h>

#include <cstdio>

#include "bench/runner/report.h"

namespace plumbcl::bench {
namespace {

std::string cell(const Result& result, const std::string& unit) {
  if (!result.failure.empty()) return "FAILED";
  return result.value ? fmt::format("{:.2f} {}", *result.value, unit) : "right";
}

}  // namespace

void printHeading(const std::vector<Driver>& drivers) {
  fmt::print("{:32}", "");
  for (const Driver& driver : drivers) fmt::print(" {:>11}", driver.name);
  fmt::print("\n");
  std::fflush(stdout);
}

void printRow(const std::vector<Driver>& drivers, const Row& row) {
  fmt::print("{:11} {:20}", row.family, row.name);
  for (const Result& result : row.results) fmt::print(" {:>11}", cell(result, row.unit));
  if (const std::optional<double> ratio = row.ratio()) fmt::print(" {:8.2f}x", *ratio);
  if (const std::optional<double> time = row.results[0].value; row.limit && time) {
    fmt::print(" {:5.0f}% of the {} limit", 100 * row.limit->milliseconds / *time, row.limit->bound);
  }
  fmt::print("\n");
  for (size_t i = 0; i < drivers.size(); ++i) {
    if (!row.results[i].failure.empty()) fmt::print("  {}: {}\n", drivers[i].name, row.results[i].failure);
  }
  std::fflush(stdout);
}

void printSummary(const std::vector<Driver>& drivers, const Summary& summary) {
  if (summary.compared > 0) {
    fmt::print("\nSpeed of {} against the faster peer, over {} kernels: geometric mean {:.2f}x, worst {:.2f}x ({})\n",
               drivers[0].name, summary.compared, summary.geometric_mean, summary.worst, summary.worst_name);
  }
  if (!summary.failed.empty()) fmt::print("\n{} FAILED on {}\n", drivers[0].name, fmt::join(summary.failed, ", "));
}

}  // namespace plumbcl::bench
