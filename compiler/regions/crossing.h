// Decides how each value that is live across a barrier gets to the other side.
//
//   recomputed   cheap integer arithmetic on ids and shared values; it keeps its shape, which a saved value loses
//   shared       the same for the whole group, so kept once
//   saved        in an array with an element for each work-item
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/analysis/shapes.h"

namespace plumbcl::compiler {

struct Storage {
  bool is_shared = false;
  // In the shared block, or in a work-item's part of the saved values.
  uint64_t offset = 0;
};

struct Crossings {
  // For each barrier, what must be restored after it. Operands come before their users.
  std::vector<llvm::SetVector<llvm::Instruction*>> restored;
  // Holds the restored values that are not recomputed.
  llvm::DenseMap<const llvm::Value*, Storage> storage;
  uint64_t shared_bytes = 0;
  uint64_t saved_bytes = 0;
};

// Rewrites `i = phi(id, i + step)` as `id + phi(0, u + step)` when the step is uniform, so that `i` can be recomputed
// from a shared counter. Returns whether it changed anything.
bool splitInductions(llvm::Function& item, const Shapes& group);

// Each of `barriers` is a block that holds only the barrier. Storage is allotted from `first_offset`.
Crossings planCrossings(llvm::Function& item, llvm::ArrayRef<llvm::BasicBlock*> barriers, const Shapes& group,
                        uint64_t first_offset);

}  // namespace plumbcl::compiler
