// Which CPUs the process may use, and how much of them. These are cheap to ask, unlike the topology.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plumbcl::scheduler {

// The system's numbers for some CPUs.
using Cpus = std::vector<unsigned>;

// Those that the main thread or the calling one may run on, in ascending order.
Cpus allowedCpus();

// The tightest cgroup limit on the process's CPU time, in CPUs rounded up. Tests read another `root` than "/".
std::optional<unsigned> cpuQuota(const std::string& root = "");

// Does nothing if the system refuses.
void bindThisThread(std::span<const unsigned> cpus);

}  // namespace plumbcl::scheduler
