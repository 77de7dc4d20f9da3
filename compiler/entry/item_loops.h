// The loops that run one region for all the work-items of a group.
//
//   for (z) for (y) for (x = 0; x < n; x += wide)
//     if (x + wide > n || !full(x))
//       for (each narrow vector from x) partial(its start, its lanes below n);
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

// A group, or a run of fused groups.
struct ItemBox {
  // One for each of the signature's inputs; null for those that differ between work-items.
  llvm::SmallVector<llvm::Value*> inputs;
  // In 32 bits.
  std::array<llvm::Value*, 3> size{};
  // The first work-item's global id, in 64 bits.
  std::array<llvm::Value*, 3> origin{};
};

// Limits a region to the work-items whose element of `next_regions` is `region`.
struct ItemFilter {
  llvm::Value* next_regions = nullptr;
  uint32_t region = 0;
};

void emitItemLoops(llvm::IRBuilderBase& builder, const RegionCode& code, const ItemBox& box, ItemFilter filter,
                   const Signature& signature, const GroupLayout& layout);

}  // namespace plumbcl::compiler
