// The steps of instrumentation. instrument.cpp has their order; the file of each explains it.
#pragma once

#include "compiler/instrument/instrumentation.h"

namespace plumbcl::compiler {

// These four see the user's code as the front end left it.
void markSource(llvm::Function& kernel, Instrumentation& shared);
void narrowVectorAccesses(llvm::Function& function);
void markArithmetic(llvm::Function& function, bool is_as_written);
void markOutputs(llvm::Function& function);

// Leaves one function, whose variables are in registers wherever that hides no bug.
void inlineUsersFunctions(llvm::Function& kernel, Instrumentation& shared);
void promoteVariables(llvm::Function& function, Instrumentation& shared);
// Returns the calls that the callee made.
llvm::SmallVector<llvm::CallBase*, 8> inlineCall(llvm::CallBase& call);

// Tells the runtime of the built-ins that synchronise, and inlines those whose insides need checks.
void openBuiltins(llvm::Function& kernel, Instrumentation& shared);

void recogniseAtomicIdioms(llvm::Function& kernel);

// One or the other. Each replaces every access by a checked one.
void guardAccesses(llvm::Function& kernel, Instrumentation& shared);
void checkEverything(llvm::Function& kernel, Instrumentation& shared);

}  // namespace plumbcl::compiler
