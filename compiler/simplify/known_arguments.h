// Specialisation on the values of arguments: which would be worth knowing, and what knowing them does.
#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Turns the known integers, samplers and image formats of a flattened kernel into constants.
void applyKnownArguments(llvm::Function& kernel, const protocol::KernelInfo& info, const protocol::Facts& facts,
                         LlvmPasses& passes, Remarks& remarks);

// Images and samplers; divisors; and integers that, if small, make a loop short or a stride one that shuffles serve.
std::vector<protocol::Hinge> findHinges(llvm::Function& kernel, const protocol::KernelInfo& info,
                                        const Remarks& remarks);

}  // namespace plumbcl::compiler
