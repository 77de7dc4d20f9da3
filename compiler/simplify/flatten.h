#pragma once

#include "compiler/llvm_passes.h"

namespace plumbcl::compiler {

// Inlines into the kernel everything but the library's rare paths, so that shapes and barriers are visible in one
// function. A work-item that stops then simply returns.
void flatten(llvm::Function& kernel, LlvmPasses& passes);

}  // namespace plumbcl::compiler
