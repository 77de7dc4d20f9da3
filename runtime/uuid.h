// cl_khr_device_uuid
#pragma once

#include <array>

#include "runtime/device.h"

namespace plumbcl::runtime {

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

// The same in every process and release on one machine. A sub-device has its root's.
Uuid deviceUuid(const Device& device);
// The same wherever this release runs.
Uuid driverUuid();

}  // namespace plumbcl::runtime
