#include "compiler/frontend/builtin_declarations.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Lex/Token.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/intel_builtins.h"

using namespace clang;

namespace plumbcl::compiler {
namespace {

bool takeTheSame(const FunctionDecl& a, const FunctionDecl& b) {
  return std::ranges::equal(a.parameters(), b.parameters(), [](const ParmVarDecl* x, const ParmVarDecl* y) {
    return ASTContext::hasSameUnqualifiedType(x->getType(), y->getType());
  });
}

// The user's own function wins over a built-in with the same parameters. Unless it is overloadable, it then hides them
// all, as it would in C; so does anything that is not a function. In C++ every function is overloadable.
void dropHidden(SmallVector<FunctionDecl*>& builtins, const NamedDecl& users) {
  if (isa<FunctionTemplateDecl>(users)) return;
  const auto* function = dyn_cast<FunctionDecl>(&users);
  if (function == nullptr) return builtins.clear();
  const auto replaced = [&](const FunctionDecl* builtin) { return takeTheSame(*builtin, *function); };
  const bool overloadable = function->hasAttr<OverloadableAttr>() || function->getLangOpts().CPlusPlus;
  if (!overloadable && llvm::any_of(builtins, replaced)) return builtins.clear();
  llvm::erase_if(builtins, replaced);
}

FunctionDecl* createOverload(IdentifierInfo& name, QualType type, SourceLocation place, ASTContext& context) {
  FunctionDecl* function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), place, place, &name, type,
                                                /*TInfo=*/nullptr, SC_Extern);
  SmallVector<ParmVarDecl*> parameters;
  for (const QualType parameter : type->castAs<FunctionProtoType>()->param_types()) {
    parameters.push_back(ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr, SC_None, nullptr));
    parameters.back()->setScopeInfo(0, parameters.size() - 1);
  }
  function->setParams(parameters);
  function->setImplicit();
  function->addAttr(OverloadableAttr::CreateImplicit(context));
  return function;
}

SmallVector<FunctionDecl*> builtinsNamed(IdentifierInfo& name, SourceLocation place, Sema& sema) {
  // Clang looks after its own, such as __builtin_trap. It also numbers the C library's names, which OpenCL shares.
  const unsigned id = name.getBuiltinID();
  if (id != 0 && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id)) return {};
  LookupResult found(sema, &name, place, Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  sema.LookupBuiltin(found);
  SmallVector<FunctionDecl*> builtins;
  for (NamedDecl* builtin : found) builtins.push_back(cast<FunctionDecl>(builtin));
  for (const QualType type : intelOverloads(name.getName(), sema.Context)) {
    builtins.push_back(createOverload(name, type, place, sema.Context));
  }
  return builtins;
}

void declare(IdentifierInfo& name, SourceLocation place, Sema& sema) {
  SmallVector<FunctionDecl*> builtins = builtinsNamed(name, place, sema);
  for (const NamedDecl* users : sema.IdResolver.decls(&name)) {
    if (users->isInIdentifierNamespace(Decl::IDNS_Ordinary) && sema.TUScope->isDeclScope(users)) {
      dropHidden(builtins, *users);
    }
  }
  for (FunctionDecl* builtin : builtins) {
    if (sema.IdResolver.tryAddTopLevelDecl(builtin, &name)) sema.TUScope->AddDecl(builtin);
    // C++ also searches the global namespace, and Clang would declare them all again if it found nothing there.
    if (sema.getLangOpts().CPlusPlus) sema.Context.getTranslationUnitDecl()->makeDeclVisibleInContext(builtin);
  }
}

}  // namespace

void BuiltinDeclarations::see(const Token& token, Sema& sema) {
  IdentifierInfo* name = std::exchange(previous_, token.is(tok::identifier) ? token.getIdentifierInfo() : nullptr);
  const bool is_call = name != nullptr && token.is(tok::l_paren) && sema.getCurFunctionDecl() != nullptr;
  if (is_call && called_.insert(name).second) declare(*name, token.getLocation(), sema);
}

}  // namespace plumbcl::compiler
