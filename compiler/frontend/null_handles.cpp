#include "compiler/frontend/null_handles.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace plumbcl::compiler {
namespace {

void replaceZeros(InitListExpr& list, QualType handle, ASTContext& context) {
  for (unsigned i = 0; i < list.getNumInits(); ++i) {
    Expr* element = list.getInit(i);
    if (auto* row = dyn_cast<InitListExpr>(element)) {
      replaceZeros(*row, handle, context);
    } else if (const auto value = element->getIntegerConstantExpr(context); value && value->isZero()) {
      list.setInit(i, new (context) ImplicitValueInitExpr(handle));
    }
  }
}

void repair(VarDecl& variable, Sema& sema) {
  auto* dropped = dyn_cast_if_present<RecoveryExpr>(variable.getInit());
  if (dropped == nullptr || sema.getDiagnostics().hasErrorOccurred()) return;
  const QualType handle = sema.Context.getBaseElementType(variable.getType()).getUnqualifiedType();
  auto* list = dropped->subExpressions().size() == 1 ? dyn_cast<InitListExpr>(dropped->subExpressions()[0]) : nullptr;
  if (list == nullptr || !handle->isOpenCLSpecificType()) return;
  replaceZeros(*list, handle, sema.Context);
  variable.setInit(nullptr);
  sema.AddInitializerToDecl(&variable, list, /*DirectInit=*/false);
}

class Repairer final : public SemaConsumer {
 public:
  void InitializeSema(Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      auto* function = dyn_cast<FunctionDecl>(declaration);
      if (function == nullptr) continue;
      for (Decl* local : function->decls()) {
        if (auto* variable = dyn_cast<VarDecl>(local)) repair(*variable, *sema_);
      }
    }
    return true;
  }

 private:
  Sema* sema_ = nullptr;
};

}  // namespace

std::unique_ptr<ASTConsumer> nullHandleRepairer() { return std::make_unique<Repairer>(); }

}  // namespace plumbcl::compiler
