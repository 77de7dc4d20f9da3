// What the hardware could do at best, measured with host code on every core.
#pragma once

#include "bench/runner/results.h"
#include "bench/runner/workload.h"

namespace plumbcl::bench {

Peaks measurePeaks();

// The longer of issuing the workload's operations at the peak rate, and of just reading the bytes that it moves.
Limit limitOf(const Workload& workload, const Peaks& peaks);

}  // namespace plumbcl::bench
