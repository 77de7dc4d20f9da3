// Widens single instructions. Each function emits the code for the active lanes at the builder's position.
#pragma once

#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

// Any instruction but a phi or a terminator.
Lanes widen(LaneBuilder& builder, llvm::Instruction& instruction);

// The same as if the result were varying, whatever its shape.
Values widenAsVarying(LaneBuilder& builder, llvm::Instruction& instruction);

// Whether the instruction is run lane by lane for want of a vector form.
bool runsPerLane(const llvm::Instruction& instruction, const Shapes& shapes);

// Whether the widened instruction is cheap and harmless when no lane is active.
bool mayRunWithoutLanes(const llvm::Instruction& instruction, const Shapes& shapes);

}  // namespace plumbcl::compiler
