#pragma once

#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// Finds how much of a region's work-item loop does anything.
//
//   for (l = 0; l < size; ++l)        for (l = 0; l < min(size, n); ++l)
//     if (l < n) s[l] += s[l + n];  =>  if (l < n) s[l] += s[l + n];
//
// Legal when n is fixed during the region and the other path writes nothing but shared values, which any one
// work-item can write for all. Returns a function of the region's inputs that gives n, or null.
llvm::Function* findActiveItems(llvm::Function& region, const Signature& signature, unsigned dimension,
                                Remarks& remarks);

}  // namespace plumbcl::compiler
