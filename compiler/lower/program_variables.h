// Program-scope variables are shared by a program's kernels, each of which is a shared object of its own. So they live
// in one block that the runtime owns, PlumbLaunch::program_variables, and a kernel of ours writes their first values.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace plumbcl::compiler {

// If the program has a function of this name, the initialiser calls it last.
inline constexpr llvm::StringLiteral kConstructorsFunction = "run.constructors";

class ProgramVariables {
 public:
  // `module` is the whole program, so that every kernel sees the same layout. Its functions need not have been read.
  explicit ProgramVariables(llvm::Module& module);

  uint64_t bytes() const { return bytes_; }
  llvm::Align alignment() const { return alignment_; }

  // Adds protocol::kInitialiserKernel.
  llvm::Function& addInitialiser() const;

  // Moves those variables that the module still has into the block.
  void lower() const;

 private:
  struct Variable {
    llvm::WeakVH handle;
    uint64_t offset;
  };

  llvm::Module& module_;
  std::vector<Variable> variables_;
  uint64_t bytes_ = 0;
  llvm::Align alignment_;
};

}  // namespace plumbcl::compiler
