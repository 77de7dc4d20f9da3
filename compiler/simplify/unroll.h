#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Marks loops for LLVM's full unroller. GPU code counts on private arrays living in registers:
//
//   float sum[4];  for (i = 0; i < 4; ++i) sum[i] += ...;   =>   sum0 += ...; sum1 += ...; ...
//
// so loops that index them are unrolled as far as a size budget allows, and so are short ones. Other loops with a
// barrier stay rolled, since each copy of the barrier would start another region. So do long loops whose counter only
// steps through memory, whatever their pragmas say. Returns whether unrolling may give an inner loop a constant length,
// and so calls for another round.
bool chooseLoopsToUnroll(llvm::Function& kernel, LlvmPasses& passes, Remarks& remarks);

// Replaces what the loop tells LLVM's unrollers by `llvm.loop.unroll.<directive>`.
void setUnrolling(llvm::Loop& loop, llvm::StringRef directive, unsigned count = 0);

}  // namespace plumbcl::compiler
