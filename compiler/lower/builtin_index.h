// Which shard of the built-in library defines what.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace plumbcl::compiler {

struct Builtin {
  llvm::StringRef symbol;
  // Bitcode.
  llvm::StringRef shard;
};

class BuiltinIndex {
 public:
  static const BuiltinIndex& get();

  // By the name in the source: "sin".
  llvm::ArrayRef<Builtin> overloads(llvm::StringRef name) const;
  // Null when the library does not define the symbol.
  const Builtin* find(llvm::StringRef symbol) const;

 private:
  BuiltinIndex();

  llvm::DenseMap<llvm::StringRef, std::vector<Builtin>> by_name_;
};

}  // namespace plumbcl::compiler
