#include "scheduler/pages.h"

#include <stdexcept>

namespace plumbcl::scheduler {
namespace {

// Smaller arrays stay in the caches, and each node should get at least a few huge pages.
constexpr size_t kLeastSpreadBytes = size_t{32} << 20;

}  // namespace

std::vector<Stretch> stretchesByNode(size_t bytes, const std::vector<Cpus>& places) {
  std::vector<Stretch> stretches;
  for (size_t worker = 0; worker < places.size(); ++worker) {
    if (stretches.empty() || stretches.back().node != places[worker]) {
      stretches.push_back({.offset = bytes / places.size() * worker, .node = places[worker]});
    }
    const size_t end = worker + 1 == places.size() ? bytes : bytes / places.size() * (worker + 1);
    stretches.back().bytes = end - stretches.back().offset;
  }
  return stretches;
}

void spreadOverNodes(std::span<std::byte> memory, unsigned workers, const Cpus& cpus) {
  if (memory.size() < kLeastSpreadBytes || !hasSeveralNodes()) return;
  try {
    const Topology topology;
    const std::vector<Stretch> stretches = stretchesByNode(memory.size(), topology.place(workers, cpus));
    if (stretches.size() == 1) return;
    for (const Stretch& stretch : stretches)
      topology.prefer(memory.subspan(stretch.offset, stretch.bytes), stretch.node);
  } catch (const std::runtime_error&) {
    // The pages then go where the system puts them.
    return;
  }
}

}  // namespace plumbcl::scheduler
