#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

VectorUnit vectorUnitOf(const llvm::TargetMachine& machine, bool mimic_avx512 = false);

// Has the back end use the whole unit for `function`, whatever the processor's tuning would prefer.
void useWholeVectorUnit(llvm::Function& function, const llvm::TargetMachine& machine);

}  // namespace plumbcl::compiler
