// Which memory node holds which part of an array.
//
// Pages go to the node of the thread that first touches them. When that is a worker, they lie beside the share that it
// will get again. This is for memory that one thread is about to fill by itself.
#pragma once

#include <cstddef>
#include <span>

#include "scheduler/topology.h"

namespace plumbcl::scheduler {

struct Stretch {
  size_t offset = 0;
  size_t bytes = 0;
  Cpus node;

  bool operator==(const Stretch&) const = default;
};

// Cuts `bytes` as parallelFor() would among workers in these places, and joins the shares of neighbours on one node.
std::vector<Stretch> stretchesByNode(size_t bytes, const std::vector<Cpus>& places);

// Asks for untouched pages to lie where they would if the workers touched them first. Does nothing on a machine with
// one node, for small arrays, or if the system refuses.
void spreadOverNodes(std::span<std::byte> memory, unsigned workers, const Cpus& cpus);

}  // namespace plumbcl::scheduler
