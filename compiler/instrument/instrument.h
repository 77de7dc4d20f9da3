// The debug device's variants. The checks go in before any optimisation, which would delete bugs and invent races.
// docs/checks.md explains them, and kernel-lib/abi/checks.h is their interface.
#pragma once

#include "compiler/instrument/instrumentation.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

// For Executor::Guarded and Executor::Checked.
class Instrumenter {
 public:
  Instrumenter(const protocol::Program& program, const protocol::KernelInfo& info, const protocol::VariantSpec& spec,
               llvm::TargetMachine& machine, llvm::LLVMContext& context);

  // Before lowering.
  void markSource(llvm::Function& kernel);
  // Replaces `kernel`, as prepareKernel() leaves it, by `plumb_entry` if it is guarded and by `plumb_reference` if it
  // is checked. Throws BuildError.
  protocol::VariantInfo build(llvm::Function& kernel);

 private:
  const protocol::VariantSpec& spec_;
  llvm::TargetMachine& machine_;
  LlvmPasses passes_;
  Instrumentation shared_;
};

}  // namespace plumbcl::compiler
