// Cuts a kernel at its barriers, into functions that a group runs one after another.
//
//   A; for (...) { barrier 1; B; barrier 2; C }  D      region 0: A, then 1 or D
//                                                       region 1: B, then 2
//                                                       region 2: C, then 1 or D
//
// Region n is all that can run from barrier n to the next barrier, and ends by recording which one that is.
#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// The next region of a work-item that has returned. It is above every other, and a fill of one byte.
inline constexpr uint32_t kReturned = UINT32_MAX;

struct Region {
  llvm::Function* function = nullptr;
  llvm::SmallVector<uint32_t, 2> successors;
  // What the region may write to SharedAfter, as (offset, type).
  llvm::SmallVector<std::pair<uint64_t, llvm::Type*>> shared_writes;
};

struct Regions {
  std::vector<Region> list;
  // When every barrier is provably reached by all work-items or none, the next region is the first shared value.
  // Otherwise it is each work-item's first saved value, and the group runs the lowest that any of them wants.
  bool in_step = true;
  uint64_t shared_bytes = 0;

  bool hasBarriers() const { return list.size() > 1; }
};

// Deletes `item`, and adds the saved values to the signature's frame. `check` has the regions verify that what is
// kept once was the same for every work-item.
Regions splitAtBarriers(llvm::Function& item, Signature& signature, bool check, LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
