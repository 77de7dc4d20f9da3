// Where the numbers lie in what a kernel's pointer argument points to, so that tools can compare buffers by type.
#pragma once

#include <llvm/IR/Argument.h>

#include <string>

namespace plumbcl::compiler {

// The JSON of clGetKernelArgLayoutPLUMBCL, from the debug information. Empty if there is none, or it is no pointer.
std::string elementLayoutOf(const llvm::Argument& parameter);

}  // namespace plumbcl::compiler
