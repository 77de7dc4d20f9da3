#pragma once

#include <llvm/IR/Function.h>

#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Lets a volatile private variable that is set only once live in a register. GPU code declares an index so to steer the
// register allocator. One that is set again may be a delay, and stays as it is.
void dropVolatilityOfConstants(llvm::Function& kernel, Remarks& remarks);

}  // namespace plumbcl::compiler
