#include "runtime/launch/range.h"

#include <algorithm>
#include <bit>
#include <string>

#include "runtime/error.h"
#include "runtime/profile.h"

namespace plumbcl::runtime {
namespace {

// What a worker may hold for the private variables of one group.
constexpr uint64_t kGroupPrivateBytes = uint64_t{256} << 20;
// A multiple of every vector width that is usual, interleaving included.
constexpr uint64_t kRow = 32;
// Groups narrower than this waste most of a vector.
constexpr uint64_t kNarrow = 8;

bool hasRequiredSize(const protocol::KernelInfo& kernel) { return kernel.required_local_size[0] != 0; }

Sizes requiredSize(const protocol::KernelInfo& kernel) {
  const auto& [x, y, z] = kernel.required_local_size;
  return {x, y, z};
}

std::string describe(const Sizes& sizes, uint32_t dimensions) {
  std::string text = std::to_string(sizes[0]);
  for (uint32_t d = 1; d < dimensions; ++d) text += 'x' + std::to_string(sizes[d]);
  return text;
}

// How many work-items a group should have. It may not depend on the number of threads, since results can depend on it.
uint64_t preferredGroupSize(const protocol::KernelInfo& kernel, uint64_t items) {
  // Kernels that use their groups were written on GPUs, which choose up to 256, and one group for a small range.
  if (kernel.sees_groups) return items <= 256 ? items : std::clamp<uint64_t>(std::bit_floor(items / 64), 64, 256);
  // A handful of work-items is how people ask for one on each core.
  if (items < 8 * kRow) return std::bit_floor(std::max<uint64_t>(items / 8, 1));
  return std::clamp<uint64_t>(std::bit_floor(items / 512), kRow, 1024);
}

// The largest divisor of `size` that is at most `most` and a multiple of `step`; 0 if there is none.
uint64_t largestDivisor(uint64_t size, uint64_t most, uint64_t step) {
  if (size % step != 0) return 0;
  uint64_t divisor = std::min(size, most) / step * step;
  while (divisor > 0 && size % divisor != 0) divisor -= step;
  return divisor;
}

uint64_t rowLength(const protocol::KernelInfo& kernel, uint64_t size, uint64_t most) {
  if (size <= most || !kernel.sees_groups) return std::min(size, most);
  for (const uint64_t step : {kRow, kNarrow}) {
    if (const uint64_t divisor = largestDivisor(size, most, step)) return divisor;
  }
  const uint64_t divisor = largestDivisor(size, most, 1);
  return divisor >= kNarrow || kernel.requires_uniform_groups ? divisor : most;
}

// A kernel that cannot see its groups may have a partial one at the end, so that a prime size still fills vectors.
Sizes defaultLocalSize(const protocol::KernelInfo& kernel, const Sizes& global) {
  uint64_t room = std::min<uint64_t>(preferredGroupSize(kernel, product(global)), maxGroupSize(kernel));
  Sizes local{rowLength(kernel, global[0], room), 1, 1};
  for (size_t d = 1; d < local.size(); ++d) {
    room = std::min(room / local[d - 1], profile().max_work_item_sizes[d]);
    local[d] = kernel.sees_groups ? largestDivisor(global[d], room, 1) : std::min(global[d], room);
  }
  return local;
}

void checkLocalSize(const protocol::KernelInfo& kernel, const NDRange& range) {
  const auto refuse = [&](cl_int code, const std::string& reason) {
    fail(code,
         "the local size " + describe(range.local, range.dimensions) + " of kernel " + kernel.name + ' ' + reason);
  };
  if (hasRequiredSize(kernel) && range.local != requiredSize(kernel)) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "is not its reqd_work_group_size, " + describe(requiredSize(kernel), 3));
  }
  if (const Sizes& most = profile().max_work_item_sizes; !std::ranges::equal(range.local, most, std::less_equal())) {
    refuse(CL_INVALID_WORK_ITEM_SIZE, "exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES, " + describe(most, 3));
  }
  if (product(range.local) == 0) refuse(CL_INVALID_WORK_GROUP_SIZE, "has a zero");
  if (product(range.local) > maxGroupSize(kernel)) {
    refuse(CL_INVALID_WORK_GROUP_SIZE,
           "exceeds its CL_KERNEL_WORK_GROUP_SIZE, " + std::to_string(maxGroupSize(kernel)));
  }
  if (kernel.requires_uniform_groups && !range.isUniform()) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "does not divide the global size " + describe(range.global, range.dimensions) +
                                           "; that needs -cl-std=CL2.0 or later, without -cl-uniform-work-group-size");
  }
}

}  // namespace

bool NDRange::isUniform() const {
  for (uint32_t d = 0; d < dimensions; ++d) {
    if (global[d] % local[d] != 0) return false;
  }
  return true;
}

Sizes NDRange::groups() const {
  Sizes groups{1, 1, 1};
  for (uint32_t d = 0; d < dimensions; ++d) groups[d] = global[d] / local[d] + (global[d] % local[d] != 0 ? 1 : 0);
  return groups;
}

NDRange makeRange(const protocol::KernelInfo& kernel, uint32_t dimensions, const size_t* offset, const size_t* global,
                  const size_t* local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is not 1, 2 or 3");
  NDRange range{.dimensions = dimensions};
  // Since OpenCL 2.1 a missing or empty range succeeds and does nothing.
  if (global == nullptr || std::find(global, global + dimensions, 0) != global + dimensions) {
    range.global = {};
    return range;
  }

  uint64_t items = 1;
  for (uint32_t d = 0; d < dimensions; ++d) {
    range.global[d] = global[d];
    if (offset) range.offset[d] = offset[d];
    if (local) range.local[d] = local[d];
    // The scheduler counts in 63 bits. Such a range would take centuries: it is a negative number by mistake.
    require(!__builtin_mul_overflow(items, global[d], &items) && items <= INT64_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
            "the range has 2^63 work-items or more");
    require(range.offset[d] <= SIZE_MAX - global[d], CL_INVALID_GLOBAL_OFFSET, "offset plus size overflows size_t");
  }

  if (local == nullptr && !hasRequiredSize(kernel)) {
    range.local = defaultLocalSize(kernel, range.global);
    return range;
  }
  if (local == nullptr) std::copy_n(kernel.required_local_size.begin(), dimensions, range.local.begin());
  checkLocalSize(kernel, range);
  return range;
}

Sizes suggestedLocalSize(const protocol::KernelInfo& kernel, uint32_t dimensions, const size_t* offset,
                         const size_t* global) {
  const NDRange range = makeRange(kernel, dimensions, offset, global, nullptr);
  require(!range.empty(), CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is null or has a zero");
  if (range.isUniform() || !kernel.requires_uniform_groups) return range.local;
  // The kernel cannot tell that it would get a partial group, but the application may not ask for one.
  protocol::KernelInfo as_if = kernel;
  as_if.sees_groups = true;
  return defaultLocalSize(as_if, range.global);
}

size_t maxGroupSize(const protocol::KernelInfo& kernel) {
  uint64_t most = profile().max_work_group_size;
  if (hasRequiredSize(kernel)) {
    return std::ranges::max(kernel.required_local_size) > most ? most : std::min(product(requiredSize(kernel)), most);
  }
  // Only at a barrier is the whole group's private memory alive at once.
  if (kernel.has_barrier && kernel.private_bytes > kGroupPrivateBytes / most) {
    most = std::bit_floor(std::max<uint64_t>(kGroupPrivateBytes / kernel.private_bytes, 1));
  }
  return most;
}

}  // namespace plumbcl::runtime
