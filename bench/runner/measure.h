// The measurements. Each gives one result per driver, and survives any of them.
#pragma once

#include <string>
#include <vector>

#include "bench/runner/results.h"
#include "bench/runner/workload.h"

namespace plumbcl::bench {

struct Method {
  // In a round each driver has one turn. With none, answers are only checked.
  int rounds = 4;
  double turn_seconds = 0.025;
  double warm_up_seconds = 0.2;
  // For any one step: a build and first run, a turn, or a check.
  double timeout_seconds = 60;
};

// The least time of a run in milliseconds, for the drivers whose answer is right both before and after the timing.
std::vector<Result> measureKernel(const Workload& workload, const std::vector<Driver>& drivers, const Method& method);

// Of one run, in milliseconds. A first run's bytes are new to the capture; later runs repeat them.
struct RecordingTimes {
  double first = 0;
  double first_recorded = 0;
  double later = 0;
  double later_recorded = 0;
  // Copying the bytes that its launches touch.
  double copy = 0;
};

// With and without the capture layer, which this process's environment must name. Throws if the driver fails.
RecordingTimes measureRecording(const Workload& workload, const Driver& driver, const Method& method);

// Start-up, compilation, launch latency and memory, as the program `probe` sees them.
std::vector<Row> measureOverheads(const std::string& probe, const std::vector<Driver>& drivers, const Method& method);

}  // namespace plumbcl::bench
