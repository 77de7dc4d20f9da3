// Finding the platform and its devices, which contexts do too.
#pragma once

#include <span>

#include "runtime/platform.h"

namespace plumbcl::icd {

// Null stands for ours.
runtime::Platform& lookupPlatform(cl_platform_id handle);

// Never empty.
std::span<const runtime::Ref<runtime::Device>> devicesOfType(const runtime::Platform& platform, cl_device_type type);

}  // namespace plumbcl::icd
