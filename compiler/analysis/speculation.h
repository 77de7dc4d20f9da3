// The shape that an instruction has in most vectors. vectorize/guesses.cpp emits the test for each guess made here.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/analysis/shapes.h"

namespace plumbcl::compiler {

// Varying when there is no guess worth making.
Shape likelyShape(const llvm::Instruction& instruction, const Shapes& shapes);

// Whether the guess is that all lanes agree, which only a look at every lane can confirm.
bool guessesAgreement(const llvm::Instruction& instruction, const Shapes& shapes);

// Asks for that guess.
void guessUniform(llvm::Instruction& instruction);

// Whether the value is arithmetic on ids that runs one way along a row, so that few vectors straddle any given bound.
bool changesSteadily(const llvm::Value& value, const Shapes& shapes, unsigned depth = 0);

// Whether an address is worked out from the value by plain arithmetic.
bool feedsAddress(const llvm::Value& value, unsigned depth = 0);

// Of a choice that all lanes make alike between values of different strides, the one that it nearly always takes: the
// interior's index and not the edge's, or a quotient and not its stand-in for an overflow. Null when there is no
// telling.
const llvm::Value* likelyChoice(const llvm::SelectInst& choice, const Shapes& shapes);

// The operand that any other guess follows from the first lane to the last: the first that is affine.
unsigned guessedOperand(const llvm::Instruction& instruction, const Shapes& shapes);

}  // namespace plumbcl::compiler
