// What the devices present themselves as: the CPU that they are or, with PLUMBCL_GPUS, a typical GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/opencl.h"

namespace plumbcl::runtime {

struct Profile {
  cl_device_type type;
  size_t max_work_group_size;
  std::array<size_t, 3> max_work_item_sizes;
  size_t work_group_size_multiple;
  cl_device_local_mem_type local_memory_type;
  uint64_t local_memory_bytes;
  // Of the kernels that do not require one, unless their program's options say otherwise.
  uint32_t sub_group_size;
};

const Profile& profile();

}  // namespace plumbcl::runtime
