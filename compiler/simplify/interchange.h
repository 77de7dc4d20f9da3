#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Puts a grid-stride loop outside the work-item loop, so that memory is read in order and not a line here and there.
//
//   i = id;                            i = id;
//                                      for (; the group's last i < n; i += grid) { barrier(); sum += a[i]; }
//                                      barrier();
//   for (; i < n; i += grid)     =>    for (; i < n; i += grid)
//     sum += a[i];                       sum += a[i];
//
// The copy runs the iterations that the whole group shares, with no mask, and the original finishes. Legal when every
// work-item reaches the loop once and leaves it only by that test. Runs before loops are rotated, and returns whether
// it changed the kernel.
bool interchangeGridLoops(llvm::Function& kernel, const protocol::Facts& facts, LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
