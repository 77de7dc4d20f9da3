// The start of the second stage, which both executors share.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

struct PreparedKernel {
  std::unique_ptr<llvm::Module> module;
  // The module's only external definition.
  llvm::Function* kernel;
  // Which of the freedoms that were asked for it has.
  std::vector<protocol::Remark> freedoms;
};

// One kernel of `program` in the form that compiler/fast_path.h describes. `before_lowering` may edit the kernel, and
// all that it reaches, as the front end left them. Throws BuildError.
PreparedKernel prepareKernel(const protocol::Program& program, const protocol::KernelInfo& info,
                             const protocol::VariantSpec& spec, llvm::TargetMachine& machine,
                             llvm::LLVMContext& context,
                             llvm::function_ref<void(llvm::Function&)> before_lowering = nullptr);

}  // namespace plumbcl::compiler
