// Rough costs, in instructions issued, from which a region's width is chosen.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// Of one instruction, for one vector.
double widenedCost(llvm::Instruction& instruction, const Shapes& shapes, const VectorUnit& unit);

// For one work-item, of the region as written. It has been through prepareForScheduling().
double scalarCost(llvm::Function& region, const VectorUnit& unit);

// For one work-item, of the region widened to `shapes.width()`. Remarks name what makes it high.
double vectorCost(const Shapes& shapes, const VectorUnit& unit, Remarks& remarks);

// Of the loads and stores alone, for one vector. A store to one address counts as far apart: it shows that the lanes
// lie along a dimension which the launch may hardly have.
double memoryCost(const Shapes& shapes, const VectorUnit& unit);

// The vector registers that hold the value; none unless it is varying.
double registersFor(const llvm::Instruction& value, const Shapes& shapes, const VectorUnit& unit);

// The vector registers in which a loop can keep values from one iteration to the next.
unsigned registersToCarry(const llvm::Loop& loop, const VectorUnit& unit);

// How often a block runs, for one run of its region.
double frequency(const Schedule::Step& step, const llvm::LoopInfo& loops);

// Whether lanes may leave the loop at different times.
bool diverges(const llvm::Loop& loop, const Schedule& schedule);

// Whether the lanes of a global access are consecutive, and move on as the loop runs.
bool sharesCacheLines(llvm::Instruction& access, const llvm::Loop& loop, const Shapes& shapes);

}  // namespace plumbcl::compiler
