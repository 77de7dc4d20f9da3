#pragma once

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Function.h>

#include "compiler/primitives.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

// The values that an id or size can take in a launch with these facts, as a 64-bit range.
llvm::ConstantRange rangeOf(Primitive query, unsigned dimension, const protocol::Facts& facts);

// Tells LLVM those ranges. A query with one possible answer becomes a constant.
void applyLaunchFacts(llvm::Function& kernel, const protocol::Facts& facts);

}  // namespace plumbcl::compiler
