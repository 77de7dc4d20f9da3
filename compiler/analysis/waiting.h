// Finds loops in which a work-item may wait for another.
//
//   while (atomic_cmpxchg(lock, 0, 1) != 0) {}
//
// Lanes in lockstep would deadlock here: the one that holds the lock waits at the exit for those that want it.
#pragma once

#include <llvm/IR/Function.h>

namespace plumbcl::compiler {

// An atomic or volatile read on which the end of some loop depends; null when there is none.
const llvm::Instruction* findWait(llvm::Function& function);

}  // namespace plumbcl::compiler
