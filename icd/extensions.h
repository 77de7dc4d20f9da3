// The versions and extensions that the platform and its devices report.
#pragma once

#include <array>
#include <span>

#include "compiler/protocol/features.h"
#include "icd/info.h"
#include "runtime/opencl.h"
#include "runtime/version.h"

namespace plumbcl::icd {

inline constexpr const char* kVendor = "PlumbCL";
inline const char* versionText() {
  return isOpenCl31() ? "OpenCL 3.1 PlumbCL " PLUMBCL_VERSION : "OpenCL 3.0 PlumbCL " PLUMBCL_VERSION;
}
inline cl_version numericVersion() { return CL_MAKE_VERSION(3, isOpenCl31() ? 1 : 0, 0); }

// Those that kernels cannot see. The platform lists them, and so does every device.
inline constexpr auto kApiExtensions = std::to_array<protocol::Feature>({
    {"cl_khr_icd"},
    {"cl_khr_create_command_queue"},
    {"cl_khr_extended_versioning"},
    {"cl_khr_device_uuid"},
    {"cl_khr_suggested_local_work_size"},
    {"cl_ext_cxx_for_opencl"},
    {"cl_intel_unified_shared_memory", 1, 2},
    {"cl_plumbcl_tools"},
});

// As one string with spaces, and as an array of cl_name_version.
void writeNames(std::span<const protocol::Feature> features, InfoWriter& out);
void writeNamesWithVersions(std::span<const protocol::Feature> features, InfoWriter& out);

}  // namespace plumbcl::icd
