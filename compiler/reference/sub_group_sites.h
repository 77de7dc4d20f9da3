// Tells the reference executor which work-items of a sub-group are together.
//
//   if (a) ballot();     site 0
//   while (b) {
//     if (c) shuffle();  site 1
//   }                    site 2, added on the back edge
//   ballot();            site 3
//
// The executor always resumes the work-items at the lowest site. So those that skip a call wait further on for those
// that make it, none starts an iteration before the others have ended theirs, and those that leave a loop wait for the
// rest.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace plumbcl::compiler {

using SubGroupSites = llvm::DenseMap<const llvm::CallInst*, unsigned>;

// Inlines every caller of a sub-group primitive into `kernel`, so that a call is a place in one flow graph, and numbers
// the calls.
SubGroupSites numberSubGroupSites(llvm::Function& kernel);

}  // namespace plumbcl::compiler
