#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace plumbcl::compiler {

// Undoes the rotation of a loop, which SPIR-V from an optimising compiler arrives with.
//
//   if (first < n) { i = first; do { body(i); i += step; } while (i < n); }   =>   for (i = first; i < n; i += step)
//   body(i);
//
// Every work-item then reaches the loop, even one that has no iteration. Legal when nothing runs only on the way in or
// out. Returns whether it changed the function.
bool unrotate(llvm::Loop& loop);

}  // namespace plumbcl::compiler
