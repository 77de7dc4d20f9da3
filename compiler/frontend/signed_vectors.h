// Clang marks signed arithmetic with `nsw` only on scalars, and LLVM's types have no sign. This gives vectors of int
// and long the same mark, for the debug device, by finding their operators' places in the line table.
#pragma once

namespace clang {
class ASTContext;
}  // namespace clang

namespace llvm {
class Module;
}  // namespace llvm

namespace plumbcl::compiler {

void markSignedVectors(clang::ASTContext& source, llvm::Module& module);

}  // namespace plumbcl::compiler
