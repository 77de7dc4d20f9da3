// The reference variant: one work-item's code, unoptimised. kernel-lib/abi/work_item.h is its interface.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

// Replaces `kernel`, as prepareKernel() leaves it, by `plumb_reference`. `yields` asks for kPlumbYield.
protocol::VariantInfo buildReference(llvm::Function& kernel, bool yields = false);

}  // namespace plumbcl::compiler
