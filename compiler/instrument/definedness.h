// Follows uninitialised bits through arithmetic. Each value has poison, with a bit set for each of its bits that
// depends on uninitialised memory, and an origin.
//
//   c = a & b      =>      poison(c) = poison(a) & poison(b) | poison(a) & b | a & poison(b)
//
// The rules that move, mask and choose bits are exact. The others may leave out a bit, as for a carry, but never
// poison a result that no uninitialised bit reaches.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace plumbcl::compiler {

struct Shadow {
  // Of poisonType().
  llvm::Value* poison;
  // An i64, which is zero unless there is poison.
  llvm::Value* origin;

  bool isClean() const {
    return llvm::isa<llvm::Constant>(poison) && llvm::cast<llvm::Constant>(poison)->isNullValue();
  }
};

// Integers in the shape and layout of `type`.
llvm::Type* poisonType(llvm::Type* type);
Shadow cleanShadow(llvm::Type* type);
// All of a value of this type is poisoned unless `origin` is zero.
Shadow wholeShadow(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* origin);
// An i1.
llvm::Value* hasPoison(llvm::IRBuilderBase& builder, llvm::Value* poison);

class Definedness {
 public:
  // `code` is a function's instructions. `is_source` picks those that the caller may give poison with set().
  Definedness(llvm::ArrayRef<llvm::Instruction*> code, llvm::function_ref<bool(llvm::Instruction&)> is_source);

  Shadow of(llvm::Value* value) const;
  void set(llvm::Instruction& instruction, Shadow shadow) { shadows_[&instruction] = shadow; }

  // Emits the shadow of an instruction that only computes. Those of its operands come first, but for a phi's.
  void propagate(llvm::Instruction& instruction);
  void finishPhis();

 private:
  class Rules;

  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<const llvm::Value*, Shadow> shadows_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

}  // namespace plumbcl::compiler
