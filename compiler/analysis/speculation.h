// The shape that an instruction has in most vectors. vectorize/guesses.cpp emits the test for each guess made here.
#pragma once

#include "compiler/analysis/shapes.h"

namespace plumbcl::compiler {

// Varying when there is no guess worth making.
Shape likelyShape(const llvm::Instruction& instruction, const Shapes& shapes);

// The operand that a guess follows from the first lane to the last: the first that is affine.
unsigned guessedOperand(const llvm::Instruction& instruction, const Shapes& shapes);

}  // namespace plumbcl::compiler
