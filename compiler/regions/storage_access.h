// Emits a region's reads and writes of the values that cross barriers.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/regions/crossing.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

class StorageAccess {
 public:
  StorageAccess(llvm::IRBuilderBase& builder, const Signature& signature) : builder_(builder), signature_(signature) {}

  llvm::Value* load(Storage storage, llvm::Type* type);
  void store(Storage storage, llvm::Value* value);
  // Traps unless the stored value is this one.
  void expect(Storage storage, llvm::Value* value);

 private:
  llvm::Value* input(Input::Kind kind) const;
  llvm::Value* savedAddress(uint64_t offset, llvm::Type* type);

  llvm::IRBuilderBase& builder_;
  const Signature& signature_;
};

}  // namespace plumbcl::compiler
