// Clang declares a built-in's overloads from its tables whenever a look-up of the name fails, and then forgets them.
// That spares every build a header that takes 0.2 s to read, but it has two faults. Each call pays for all the
// overloads again, and once the user has declared an overload of their own, the look-up succeeds and finds only that.
//
// So at the first call of each name we put its built-ins at file scope, where the header would have had them.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace clang {
class IdentifierInfo;
class Sema;
class Token;
}  // namespace clang

namespace plumbcl::compiler {

class BuiltinDeclarations {
 public:
  // For each token, before the parser acts on the one before it.
  void see(const clang::Token& token, clang::Sema& sema);

 private:
  clang::IdentifierInfo* previous_ = nullptr;
  llvm::DenseSet<const clang::IdentifierInfo*> called_;
};

}  // namespace plumbcl::compiler
