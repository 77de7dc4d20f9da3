// The ways in which an instruction touches memory.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/protocol/check_table.h"

namespace plumbcl::compiler {

struct Access {
  llvm::Use* pointer;
  // An integer.
  llvm::Value* bytes;
  // All but its place in the source.
  protocol::CheckSite site;

  protocol::Usage usage() const;
};

// A copy has two, the write first.
llvm::SmallVector<Access, 1> accessesOf(llvm::Instruction& instruction);

}  // namespace plumbcl::compiler
