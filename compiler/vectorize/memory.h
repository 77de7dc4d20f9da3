// Widens loads and stores. None reads outside the span that the active lanes access, and none writes a byte that
// they do not write, except within a margin (see hasMargin()).
#pragma once

#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

enum class AccessPattern {
  // All lanes at one address.
  Same,
  // Each lane right after the one before, or right before it.
  Consecutive,
  Reversed,
  // Adjacent vectors that are moved as they lie; see packing.h.
  Packed,
  // A few elements apart: whole vectors are moved, and shuffled.
  Interleaved,
  // A fixed distance apart. One that is known only at run time may turn out to be consecutive.
  Strided,
  Scattered,
};

// A load or store that is neither atomic nor volatile, and of a type that fills its bytes.
bool isPlainAccess(const llvm::Instruction& access);

AccessPattern patternOf(llvm::Instruction& access, const Shapes& shapes);

// For a plain access. Returns what a load reads.
Values widenAccess(LaneBuilder& builder, llvm::Instruction& access);

// LLVM 22's InstCombine folds a masked load into a select on the same mask, where the select is: past any store between
// the two. This puts a freeze in its way, and must come before it whenever there are new masked loads.
void pinMaskedLoads(llvm::Function& function);

}  // namespace plumbcl::compiler
