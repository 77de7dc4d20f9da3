// Runs LLVM's own passes, named as `opt -passes` names them.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace plumbcl::compiler {

class LlvmPasses {
 public:
  LlvmPasses(llvm::TargetMachine& machine, llvm::LLVMContext& context);
  ~LlvmPasses();

  // No analysis outlives a run, so callers may edit the code freely in between.
  void run(llvm::Function& function, llvm::StringRef pipeline);
  void run(llvm::Module& module, llvm::StringRef pipeline);

  void withLoops(llvm::Function& function, llvm::function_ref<void(llvm::LoopInfo&, llvm::ScalarEvolution&)> action);

 private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

}  // namespace plumbcl::compiler
