// The index space of a launch: checking it, choosing a local size, and what a kernel's needs allow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/protocol/program.h"

namespace plumbcl::runtime {

using Sizes = std::array<uint64_t, 3>;

inline uint64_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

// Unused dimensions have size 1 and offset 0. The number of work-items fits in 64 bits.
struct NDRange {
  uint32_t dimensions = 1;
  Sizes global{1, 1, 1};
  Sizes local{1, 1, 1};
  Sizes offset{};

  bool empty() const { return product(global) == 0; }
  bool isUniform() const;
  Sizes groups() const;
};

// From clEnqueueNDRangeKernel's arguments, failing with its error codes.
NDRange makeRange(const protocol::KernelInfo& kernel, uint32_t dimensions, const size_t* offset, const size_t* global,
                  const size_t* local);

// What makeRange() chooses when it is given no local size, in a form that it would also accept.
Sizes suggestedLocalSize(const protocol::KernelInfo& kernel, uint32_t dimensions, const size_t* offset,
                         const size_t* global);

// CL_KERNEL_WORK_GROUP_SIZE
size_t maxGroupSize(const protocol::KernelInfo& kernel);

}  // namespace plumbcl::runtime
