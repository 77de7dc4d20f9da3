#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// Runs a loop once for each share of its sums, when all of them together would not fit in registers:
//
//   for (k...) { c0 += a * b0; ...; c15 += d * b3; }   =>   for (k...) { c0..c7 }  for (k...) { c8..c15 }
//
// Legal when the loop writes nothing and no sum feeds another share or the exit test. Returns whether the function
// changed; the copies still compute everything until dead code is removed.
bool splitCrowdedLoops(const Shapes& shapes, const VectorUnit& unit, Remarks& remarks);

}  // namespace plumbcl::compiler
