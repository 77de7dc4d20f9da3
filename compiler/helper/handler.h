// The compiler's two stages, as answers to the driver's requests.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

#include "compiler/protocol/messages.h"

namespace plumbcl::compiler {

// Frees little: its process is about to end.
protocol::Reply handle(const protocol::Request& request);

struct VariantModule {
  std::unique_ptr<llvm::Module> module;
  protocol::VariantInfo info;
};

// The second stage, short of code generation. Throws BuildError.
VariantModule buildVariant(const protocol::Program& program, const protocol::VariantSpec& spec,
                           llvm::TargetMachine& machine, llvm::LLVMContext& context);

}  // namespace plumbcl::compiler
