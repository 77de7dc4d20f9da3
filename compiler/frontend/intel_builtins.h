// The functions of cl_intel_subgroups, which Clang's tables lack.
#pragma once

#include <clang/AST/Type.h>

namespace plumbcl::compiler {

// The type of each overload of `name`; none when it is not one of these functions.
llvm::SmallVector<clang::QualType> intelOverloads(llvm::StringRef name, const clang::ASTContext& context);

}  // namespace plumbcl::compiler
