// Rough costs, in instructions issued, from which a region's width is chosen.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// For one work-item, of the region as written. It has been through prepareForScheduling().
double scalarCost(llvm::Function& region, const VectorUnit& unit);

// For one work-item, of the region widened to `shapes.width()`. Remarks name what makes it high.
double vectorCost(const Shapes& shapes, const VectorUnit& unit, Remarks& remarks);

// Of the loads and stores alone, for one vector. A store to one address counts as far apart: it shows that the lanes
// lie along a dimension which the launch may hardly have.
double memoryCost(const Shapes& shapes, const VectorUnit& unit);

// How many vectors to run side by side. One vector's dependent instructions leave most of a core idle; too many
// vectors spill.
unsigned chooseInterleave(const Shapes& shapes, const VectorUnit& unit);

// How many rows of `width` work-items have registers for what their loops carry.
unsigned chooseTileRows(const Shapes& shapes, const VectorUnit& unit, unsigned width);

}  // namespace plumbcl::compiler
