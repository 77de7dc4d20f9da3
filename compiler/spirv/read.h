// The front end for SPIR-V. It leaves a module in the form that parse() gives to source.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "compiler/protocol/messages.h"

namespace plumbcl::compiler {

// Throws BuildError.
std::unique_ptr<llvm::Module> readSpirv(const protocol::CompileRequest& request, llvm::LLVMContext& context);

}  // namespace plumbcl::compiler
