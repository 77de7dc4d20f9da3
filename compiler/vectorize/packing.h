#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Finds the loads and stores of vectors that need no transposition, because every component is treated alike.
//
//   float4 sum = a[id] * scale + b[id];     registers hold  x0 y0 z0 w0 x1 y1 z1 w1 | x2 ...
//   out[id] = sum;                          rather than     x0 x1 x2 x3 x4 x5 x6 x7 | y0 ...
//
// Arithmetic cannot tell in which order its registers hold the components, as long as all its operands agree. Legal
// when all lanes are active, neighbouring work-items' vectors are adjacent, and nothing else uses the values between
// the loads and the stores. The marks that it leaves hold for these shapes, and for unmasked code.
void markPackedAccesses(const Shapes& shapes, Remarks& remarks);

void unmarkPackedAccesses(llvm::Function& function);

bool isPacked(const llvm::Instruction& access);

}  // namespace plumbcl::compiler
