#include "runtime/profile.h"

#include "runtime/device.h"
#include "runtime/settings.h"

namespace plumbcl::runtime {
namespace {

constexpr size_t kGroup = Device::kMaxWorkGroupSize;

constexpr Profile kCpu{.type = CL_DEVICE_TYPE_CPU,
                       .max_work_group_size = kGroup,
                       .max_work_item_sizes = {kGroup, kGroup, kGroup},
                       .work_group_size_multiple = kPlumbItemGranule,
                       .local_memory_type = CL_GLOBAL,
                       .local_memory_bytes = Device::kLocalMemoryBytes,
                       .sub_group_size = kPlumbDefaultSubGroupSize};

// NVIDIA's limits.
constexpr Profile kGpu{.type = CL_DEVICE_TYPE_GPU,
                       .max_work_group_size = 1024,
                       .max_work_item_sizes = {1024, 1024, 64},
                       .work_group_size_multiple = 32,
                       .local_memory_type = CL_LOCAL,
                       .local_memory_bytes = uint64_t{48} << 10,
                       .sub_group_size = 32};

}  // namespace

const Profile& profile() { return settings().gpus != 0 ? kGpu : kCpu; }

}  // namespace plumbcl::runtime
