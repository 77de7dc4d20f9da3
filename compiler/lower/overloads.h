// Builds the overloads that the library leaves out from those that it has.
//
//   float frexp(float, global int*)     calls  frexp(float, generic int*)
//   float4 frexp(float4, global int4*)  calls  frexp(float, generic int*) for each lane
//
// The library must itself define every vector overload that is not element-wise and returns a vector.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/lower/builtin_index.h"

namespace plumbcl::compiler {

// The built-in that can stand in for `missing`, or null.
const Builtin* findSubstitute(const llvm::Function& missing);

// Gives `missing` a body that calls its substitute.
void defineThrough(llvm::Function& missing, llvm::FunctionCallee substitute);

}  // namespace plumbcl::compiler
