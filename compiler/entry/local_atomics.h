#pragma once

#include "compiler/remarks.h"

namespace plumbcl::compiler {

// One thread runs a whole group, so an atomic operation on local memory needs no lock. Runs once the lanes have been
// put in order, which the vectorizer does only for what it can still see to be atomic.
void lowerLocalAtomics(llvm::Function& function, Remarks& remarks);

// `volatile local` is an idiom from lockstep GPUs. With one thread to a group, it has nothing to protect against.
void dropLocalVolatility(llvm::Function& item);

}  // namespace plumbcl::compiler
