// Which CPUs share a cache or a memory node, from hwloc.
//
// Reading it takes milliseconds, so only partitioning and machines with several nodes do. hwloc then tries its plugins,
// which load only in a host that is itself linked with hwloc.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scheduler/cpus.h"

struct hwloc_topology;

namespace plumbcl::scheduler {

// From the widest to the narrowest.
enum class Domain : uint8_t { Numa, L4Cache, L3Cache, L2Cache, L1Cache };

class Topology {
 public:
  // This machine, or an imaginary one in hwloc's synthetic notation: "pack:2 numa:1 l3:1 core:4 pu:2".
  // Throws std::runtime_error.
  explicit Topology(const char* synthetic = nullptr);

  // The given CPUs, grouped by domain. Empty unless each lies in such a domain.
  std::vector<Cpus> group(const Cpus& cpus, Domain domain) const;

  // Where each of `workers` workers may run. If they fill the CPUs, each keeps to one memory node and neighbours share
  // theirs, so that a range of work stays beside the pages that it touched first. Otherwise the system decides.
  std::vector<Cpus> place(unsigned workers, const Cpus& cpus) const;

  // Has the untouched pages of `memory` come from the node of these CPUs while it has room, unless the application has
  // a policy of its own.
  void prefer(std::span<std::byte> memory, const Cpus& node) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

// Cheap to ask, unlike the topology.
bool hasSeveralNodes();

// Topology().place(), which it reads only if it could matter.
std::vector<Cpus> placeWorkers(unsigned workers, const Cpus& cpus);

}  // namespace plumbcl::scheduler
