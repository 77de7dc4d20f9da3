// Makes a kernel of each block that the program enqueues or asks about.
//
//   enqueue_kernel(q, flags, range, ^{ out[i] = x; });  =>  __enqueue_block(q, &range, ..., 0, &captures);
//                                                           kernel void block0(struct { out, i, x } captures)
//
// The kernel takes what the block captured as one argument by value, and then the block's local pointers, so it is
// compiled and launched like any other. The flags are dropped: a block always starts after its parent has ended.
#pragma once

#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

// Returns the new kernels, in the order of the numbers by which the calls now name them. Afterwards no function has its
// address taken. Throws BuildError.
llvm::SmallVector<llvm::Function*> separateBlocks(llvm::Module& module);

}  // namespace plumbcl::compiler
