// All that the API can ask about a kernel, and what the runtime needs to launch it well.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

#include <string>
#include <unordered_map>

#include "compiler/protocol/program.h"

namespace plumbcl::compiler {

// For the kernels of one module, which has its built-ins and no recursion.
class KernelDescriber {
 public:
  // Throws BuildError when an attribute asks for what we do not have.
  protocol::KernelInfo describe(llvm::Function& kernel, const std::string& name);

 private:
  // What a function does, with all that it calls.
  struct Summary {
    llvm::SmallSetVector<const llvm::GlobalVariable*, 4> local_variables;
    uint64_t private_bytes = 0;
    uint32_t longest_run = 0;
    bool has_barrier = false;
    bool uses_printf = false;
    bool uses_device_queue = false;
    bool sees_groups = false;
  };

  const Summary& summaryOf(llvm::Function& function);
  uint32_t longestRunOf(llvm::Function& function);

  std::unordered_map<const llvm::Function*, Summary> summaries_;
};

}  // namespace plumbcl::compiler
