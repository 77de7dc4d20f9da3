// The machine that kernels are compiled for.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

void initialiseBackend();

std::unique_ptr<llvm::TargetMachine> createTargetMachine(const protocol::VariantSpec& spec);

// Sets the scheduling model, which LLVM takes from each function and not from the machine.
void tuneFor(llvm::Function& function, const protocol::Target& target);

bool hasFusedMultiplyAdd(const llvm::TargetMachine& machine);

}  // namespace plumbcl::compiler
