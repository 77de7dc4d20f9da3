// Ways to divide a device's compute units among sub-devices.
#pragma once

#include <span>
#include <vector>

#include "runtime/device.h"

namespace plumbcl::runtime {

// Consecutive units. The counts add up to no more than the share has.
std::vector<Device::Share> partitionByCounts(const Device::Share& whole, std::span<const unsigned> counts);

// `domain` is one level, not CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE. Empty if the machine has no such level.
std::vector<Device::Share> partitionByDomain(const Device::Share& whole, cl_device_affinity_domain domain);

// The levels at which the share falls apart. Wider ones have lower bits.
cl_device_affinity_domain supportedDomains(const Device::Share& whole);

}  // namespace plumbcl::runtime
