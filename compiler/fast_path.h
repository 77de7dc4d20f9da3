// The optimising half of the compiler: from one work-item's code to a function that runs groups.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

// Replaces `kernel` by an optimised `plumb_entry`, leaving its module ready for code generation.
//
// The module is as prepareKernel() leaves it: for `machine`, unoptimised, with the built-ins linked in and nothing
// undefined but primitives and intrinsics. Local variables are globals in address space kLocal. The kernel has one
// parameter for each of `info.arguments`; those passed as Passing::Bytes are pointers to bytes that it only reads.
// Built-ins marked noinline are rare paths: they stay calls, and use no primitive.
protocol::VariantInfo buildFastPath(llvm::Function& kernel, const protocol::KernelInfo& info,
                                    const protocol::VariantSpec& spec, llvm::TargetMachine& machine);

}  // namespace plumbcl::compiler
