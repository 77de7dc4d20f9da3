// The end of the first stage: from portable modules to a protocol::Program. All of these throw BuildError.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "compiler/protocol/program.h"

namespace plumbcl::compiler {

std::unique_ptr<llvm::Module> linkPrograms(llvm::ArrayRef<protocol::Program> programs, llvm::LLVMContext& context);

// Leaves `module` of no further use.
protocol::Program makeProgram(llvm::Module& module, protocol::ProgramKind kind);

}  // namespace plumbcl::compiler
