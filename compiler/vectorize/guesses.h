#pragma once

#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

struct Guess {
  // True at run time when the instruction has its speculated shape in every active lane.
  llvm::Value* holds;
  Lanes lanes;
};

// Widens an instruction whose shape analysis/speculation.cpp guessed. Most tests are scalar code: an affine operand
// that does not wrap is monotonic, so its first and last lanes speak for the rest.
Guess widenGuess(LaneBuilder& builder, llvm::Instruction& instruction);

}  // namespace plumbcl::compiler
