#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Unrolls the uniform loops in which each work-item walks along a row of its own:
//
//   for (k = 0; k < n; ++k) sum += a[id * n + k] * x[k];
//
// The loads of several iterations are then neighbours, which bundleAccesses() turns from as many gathers into one
// transposition. Runs on rooted addresses, and returns whether it changed the function.
bool unrollRowWalks(llvm::Function& region, const Shapes& shapes, LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
