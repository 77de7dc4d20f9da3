// Builds the function that runs a region for a vector of work-items.
//
// Blocks run in the order of the Schedule. An edge becomes data: it adds its lanes to the mask that is waiting at its
// target, and their values to the target's phis. Both are variables, which LLVM turns back into SSA form.
//
//   if (x > 0) y = f(x); else y = 0;   =>   taken = mask & x > 0;  y = 0;
//                                           if (any(taken)) y = select(taken, f(x), y);
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

struct WideningOptions {
  // The function takes a mask, with at least one lane on, after the region's parameters.
  bool masked = false;
  // Trap when a shape or a mask is not what the analysis said.
  bool check = false;
  // Rows will take turns instruction by instruction, so one may store between another's load and store.
  bool for_tile = false;
  // Consecutive global accesses also fetch the lines that lie so many work-items further along; none when zero.
  unsigned prefetch_ahead = 0;
};

// A varying parameter becomes a vector, and any other is its base. The function returns false, having done nothing,
// when a speculated shape does not hold.
llvm::Function& widenRegion(llvm::Function& region, const Shapes& shapes, const VectorUnit& unit,
                            WideningOptions options);

}  // namespace plumbcl::compiler
