// How many vectors of a region to run at once. One vector's dependent instructions leave most of a core idle; too many
// vectors spill.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

struct Interleave {
  // Side by side along a row.
  unsigned vectors = 1;
  // So many take hardly longer than one, since a loop waits for its own results.
  unsigned for_free = 1;
};

Interleave chooseInterleave(const Shapes& shapes, const VectorUnit& unit);

// How many rows of `width` work-items have registers for what their loops carry.
unsigned chooseTileRows(const Shapes& shapes, const VectorUnit& unit, unsigned width);

}  // namespace plumbcl::compiler
