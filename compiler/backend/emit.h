// Code generation.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string>

namespace plumbcl::compiler {

struct MachineCode {
  std::string bytes;
  // An upper bound for any chain of calls.
  uint64_t stack_bytes = 0;
};

// Throws BuildError when the module is malformed.
MachineCode emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type);

}  // namespace plumbcl::compiler
