// `s.a[i]` and `a[y][x]` can stay inside their object and still reach the next member or row, so these subscripts have
// bounds of their own.
//
// Only those that are accessed on the spot count: a pointer that is taken may go anywhere in the object. Nor do two
// idioms count: `a[0][i]`, which walks all the rows as one, and an array of one, which stands for any length.
#pragma once

#include <llvm/IR/Instructions.h>

namespace plumbcl::compiler {

struct Subscript {
  llvm::Value* index;
  uint64_t length;
};

// For the user's code as the front end left it.
void markSubscripts(llvm::Function& function);

// Those that the pointer was computed with and that may be out of their bounds.
llvm::SmallVector<Subscript, 2> subscriptsOf(llvm::Value* pointer);

}  // namespace plumbcl::compiler
