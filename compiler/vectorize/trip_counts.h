#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Gives a counter of its own to a loop whose bounds differ between work-items while its length does not:
//
//   for (i = id * n; i < min(id * n + n, size); ++i)   =>   for (k = 0, i = id * n; k != length; ++k, ++i)
//
// The length is either provably uniform or, when it is arithmetic on ids, guessed to be. Returns whether the function
// changed.
bool countTrips(llvm::Function& region, const Shapes& shapes, LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
