// Results as a table on standard output, and as JSON.
#pragma once

#include <string>
#include <vector>

#include "bench/runner/results.h"

namespace plumbcl::bench {

void printHeading(const std::vector<Driver>& drivers);
void printRow(const std::vector<Driver>& drivers, const Row& row);
void printSummary(const std::vector<Driver>& drivers, const Summary& summary);

std::string toJson(const std::vector<Driver>& drivers, const std::vector<Row>& kernels,
                   const std::vector<Row>& overheads, const std::optional<Peaks>& peaks);

}  // namespace plumbcl::bench
