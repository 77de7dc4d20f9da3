#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

// How many work-items ahead a region's consecutive global accesses should prefetch; zero for not at all.
//
// The processor follows a few long streams by itself. It does not foresee that a group of short rows is followed by its
// neighbour, and it cannot run ahead down a column while it waits for gathers.
unsigned choosePrefetchDistance(const Shapes& shapes, const GroupLayout& layout, Remarks& remarks);

}  // namespace plumbcl::compiler
