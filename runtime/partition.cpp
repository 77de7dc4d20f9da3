#include "runtime/partition.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "scheduler/topology.h"

namespace plumbcl::runtime {
namespace {

using scheduler::Domain;

constexpr std::array<std::pair<cl_device_affinity_domain, Domain>, 5> kLevels{{
    {CL_DEVICE_AFFINITY_DOMAIN_NUMA, Domain::Numa},
    {CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, Domain::L4Cache},
    {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, Domain::L3Cache},
    {CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, Domain::L2Cache},
    {CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, Domain::L1Cache},
}};

std::vector<Device::Share> partition(const Device::Share& whole, Domain domain) {
  static const auto* const topology = new scheduler::Topology;
  std::vector<Device::Share> parts;
  for (scheduler::Cpus& cpus : topology->group(whole.cpus, domain)) {
    Device::Share part{.cpus = std::move(cpus)};
    std::ranges::copy_if(whole.units, std::back_inserter(part.units),
                         [&](Device::ComputeUnit unit) { return std::ranges::binary_search(part.cpus, unit.cpu); });
    if (!part.units.empty()) parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace

// The parts keep all the CPUs: bound to their own, those of every process on a shared machine would crowd the first
// few.
std::vector<Device::Share> partitionByCounts(const Device::Share& whole, std::span<const unsigned> counts) {
  std::vector<Device::Share> parts;
  auto first = whole.units.begin();
  for (unsigned count : counts) {
    parts.push_back({.units = {first, first + count}, .cpus = whole.cpus});
    first += count;
  }
  return parts;
}

std::vector<Device::Share> partitionByDomain(const Device::Share& whole, cl_device_affinity_domain domain) {
  for (const auto& [flag, level] : kLevels) {
    if (flag == domain) return partition(whole, level);
  }
  return {};
}

cl_device_affinity_domain supportedDomains(const Device::Share& whole) {
  if (whole.units.size() == 1) return 0;
  cl_device_affinity_domain domains = 0;
  for (const auto& [flag, level] : kLevels) {
    if (partition(whole, level).size() > 1) domains |= flag | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  }
  return domains;
}

}  // namespace plumbcl::runtime
