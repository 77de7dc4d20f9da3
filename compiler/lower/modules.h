// What the steps before optimisation have in common: walking a module, and reshaping its functions and variables.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

// In portable bitcode, a kernel is an ordinary function with this attribute, so that other kernels can call it.
inline constexpr llvm::StringLiteral kKernelAttribute = "plumb-kernel";

inline bool isKernel(const llvm::Function& function) { return function.hasFnAttribute(kKernelAttribute); }

using Globals = llvm::SetVector<llvm::GlobalValue*>;

// The functions and variables that a body or an initialiser names. Reads the body first if its module is lazy.
Globals referencesOf(llvm::GlobalValue& global);

// Erases all that `roots` do not reach. What is erased from a lazy module is never read.
void keepReachable(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots);

// Gives every definition a name that neither the built-ins nor LLVM know, so that a user's `sinf` displaces nothing.
void hideDefinitions(llvm::Module& module);

// Moves the body, name, attributes and users of `function` to a new one of another type. The caller replaces the old
// arguments, mends the calls and erases `function`.
llvm::Function& moveToSignature(llvm::Function& function, llvm::FunctionType* type);

// Erases a variable. Each function that used it computes `address` once, at its entry.
void replaceVariable(llvm::GlobalVariable& variable, llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> address);

// Replaces and erases `instruction`. A null `value` is for one without a result.
void replaceInstruction(llvm::Instruction& instruction, llvm::Value* value);

// A copy, so that they may be erased on the way.
llvm::SmallVector<llvm::CallInst*> callsTo(llvm::Function* function);

// A field of one of the structs in kernel-lib/abi. They do not change while a work-item runs.
llvm::Value* loadAbiField(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* object, size_t offset);

// With -g. Without it there are still line tables.
bool builtWithDebugInfo(const llvm::Module& module);

// Places variables one after another.
class Layout {
 public:
  // Returns the offset.
  uint64_t add(uint64_t bytes, llvm::Align alignment);
  uint64_t add(const llvm::GlobalVariable& variable);
  uint64_t bytes() const { return bytes_; }

 private:
  uint64_t bytes_ = 0;
};

}  // namespace plumbcl::compiler
