#include "bench/runner/results.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace plumbcl::bench {

void Result::keepLeast(double sample) {
  if (failure.empty()) value = std::min(sample, value.value_or(sample));
}

void Result::fail(std::string reason) {
  value.reset();
  failure = std::move(reason);
}

std::optional<double> Row::ratio() const {
  Result best_peer;
  for (size_t i = 1; i < results.size(); ++i) {
    if (results[i].value) best_peer.keepLeast(*results[i].value);
  }
  if (!results[0].value || !best_peer.value) return std::nullopt;
  return *best_peer.value / *results[0].value;
}

Summary summarize(const std::vector<Row>& rows) {
  Summary summary;
  double log_sum = 0;
  for (const Row& row : rows) {
    if (!row.results[0].failure.empty()) summary.failed.push_back(row.name);
    const std::optional<double> ratio = row.ratio();
    if (!ratio) continue;
    log_sum += std::log(*ratio);
    if (summary.compared++ == 0 || *ratio < summary.worst) {
      summary.worst = *ratio;
      summary.worst_name = row.name;
    }
  }
  if (summary.compared > 0) summary.geometric_mean = std::exp(log_sum / summary.compared);
  return summary;
}

}  // namespace plumbcl::bench
