// Which transformations may run, and what they have to tell the user.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/Twine.h>
#include <llvm/IR/Instruction.h>

#include <vector>

#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

class Remarks {
 public:
  explicit Remarks(const protocol::Tuning& tuning) : disabled_(tuning.disabled) {}

  bool enabled(llvm::StringRef pass) const;
  // `where` gives the source line, and may be null. A repeated remark is kept once.
  void applied(llvm::StringRef pass, const llvm::Instruction* where, const llvm::Twine& message);
  void missed(llvm::StringRef pass, const llvm::Instruction* where, const llvm::Twine& message);

  std::vector<protocol::Remark> take() { return std::move(remarks_); }

 private:
  void add(llvm::StringRef pass, bool applied, const llvm::Instruction* where, const llvm::Twine& message);

  std::vector<std::string> disabled_;
  std::vector<protocol::Remark> remarks_;
  llvm::StringSet<> seen_;
};

}  // namespace plumbcl::compiler
