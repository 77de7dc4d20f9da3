// The steps from a SPIR-V module to portable bitcode. read.cpp has their order; the file of each explains it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>

#include "compiler/protocol/options.h"

namespace plumbcl::compiler {

// The module with enough debug information for the translator to keep its OpLines.
std::string addLineScopes(std::string_view module);

// Runs llvm-spirv and returns its bitcode, which calls the built-ins of OpenCL C 2.0. Throws BuildError.
std::string runTranslator(const std::string& translator, std::string_view module);

// Marks the kernels, and gives their images, samplers, pipes and queues the types that Clang would.
void adoptKernels(llvm::Module& module, const protocol::CompileOptions& options);

// Makes each call of a built-in one that the library answers.
void adoptBuiltins(llvm::Module& module);

// Has a failed assert() of DPC++'s say so and end its work-item.
void adoptAssertions(llvm::Module& module);

// Settles what SPIR-V leaves open and source does not, and drops the hints that nothing here reads.
void adoptInstructions(llvm::Function& function, const protocol::MathOptions& math);

// Redirects a call to a function whose parameters and result are the same but for how handles are typed, the
// address spaces of pointers and the widths of integers.
void redirectCall(llvm::CallInst& call, llvm::FunctionCallee callee);

}  // namespace plumbcl::compiler
