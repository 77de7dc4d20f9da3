#include "scheduler/topology.h"

#include <hwloc.h>

#include <array>
#include <stdexcept>

#include "scheduler/system_file.h"

namespace plumbcl::scheduler {
namespace {

constexpr std::array kDomainTypes{HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE,
                                  HWLOC_OBJ_L1CACHE};

void check(int result) {
  if (result != 0) throw std::runtime_error("hwloc cannot read the machine's topology");
}

hwloc_topology* newTopology() {
  hwloc_topology* topology = nullptr;
  check(hwloc_topology_init(&topology));
  return topology;
}

}  // namespace

Topology::Topology(const char* synthetic) : topology_(newTopology(), hwloc_topology_destroy) {
  // One of the plugins that discover I/O devices calls OpenCL.
  check(hwloc_topology_set_io_types_filter(topology_.get(), HWLOC_TYPE_FILTER_KEEP_NONE));
  check(hwloc_topology_set_flags(topology_.get(), HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING));
  if (synthetic) check(hwloc_topology_set_synthetic(topology_.get(), synthetic));
  check(hwloc_topology_load(topology_.get()));
}

std::vector<Cpus> Topology::group(const Cpus& cpus, Domain domain) const {
  const hwloc_obj_type_t type = kDomainTypes[static_cast<size_t>(domain)];
  std::vector<Cpus> groups;
  // High-bandwidth memory makes nodes overlap; a CPU goes with the first that has it.
  Cpus remaining = cpus;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(topology_.get(), type, object));) {
    Cpus inside;
    Cpus outside;
    for (unsigned cpu : remaining) (hwloc_bitmap_isset(object->cpuset, cpu) ? inside : outside).push_back(cpu);
    if (!inside.empty()) groups.push_back(std::move(inside));
    remaining = std::move(outside);
  }
  return remaining.empty() ? groups : std::vector<Cpus>();
}

std::vector<Cpus> Topology::place(unsigned workers, const Cpus& cpus) const {
  std::vector<Cpus> places;
  if (workers == cpus.size()) {
    for (const Cpus& node : group(cpus, Domain::Numa)) places.insert(places.end(), node.size(), node);
  }
  places.resize(workers, cpus);
  return places;
}

void Topology::prefer(std::span<std::byte> memory, const Cpus& node) const {
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
  if (!set || hwloc_get_membind(topology_.get(), set.get(), &policy, HWLOC_MEMBIND_THREAD) != 0 ||
      policy != HWLOC_MEMBIND_FIRSTTOUCH)
    return;
  hwloc_bitmap_zero(set.get());
  for (const unsigned cpu : node) hwloc_bitmap_set(set.get(), cpu);
  hwloc_set_area_membind(topology_.get(), memory.data(), memory.size(), set.get(), HWLOC_MEMBIND_BIND, 0);
}

// The file lists nodes as "0", "0-3" or "0,2".
bool hasSeveralNodes() {
  return readSystemFile("/sys/devices/system/node/has_cpu").find_first_of("-,") != std::string::npos;
}

std::vector<Cpus> placeWorkers(unsigned workers, const Cpus& cpus) {
  return hasSeveralNodes() ? Topology().place(workers, cpus) : std::vector<Cpus>(workers, cpus);
}

}  // namespace plumbcl::scheduler
