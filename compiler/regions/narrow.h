#pragma once

#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

struct ActiveItems {
  // A function of the region's inputs that gives how many there are at the start of a row. Null when all may be.
  llvm::Function* count = nullptr;
  // It gives 1 at most, as under `if (get_local_id(0) == 0)`.
  bool only_first = false;
};

// Finds how much of a region's work-item loop does anything.
//
//   for (l = 0; l < size; ++l)        for (l = 0; l < min(size, n); ++l)
//     if (l < n) s[l] += s[l + n];  =>  if (l < n) s[l] += s[l + n];
//
// Legal when n is fixed during the region and the other path writes nothing but shared values, which any one
// work-item can write for all.
ActiveItems findActiveItems(llvm::Function& region, const Signature& signature, unsigned dimension, Remarks& remarks);

}  // namespace plumbcl::compiler
