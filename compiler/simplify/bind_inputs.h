#pragma once

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// Moves the kernel's body into a function that takes ids, sizes and the addresses of its variables as parameters,
// and lays out the frame. `kernel` is deleted. Each private variable is left as if there were only one work-item.
llvm::Function& bindInputs(llvm::Function& kernel, const protocol::KernelInfo& info, const protocol::Facts& facts,
                           Signature& signature);

}  // namespace plumbcl::compiler
