// What the platform and its devices say of SPIR-V, all of which depends on there being a translator.
#pragma once

#include <span>

#include "compiler/protocol/features.h"
#include "icd/info.h"
#include "runtime/opencl.h"

namespace plumbcl::icd {

// Empty without a translator.
std::span<const protocol::Feature> spirvExtensions();

// False unless the device query is about SPIR-V.
bool querySpirv(cl_device_info name, InfoWriter& out);

}  // namespace plumbcl::icd
