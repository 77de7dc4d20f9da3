// DPC++ turns a failed assert() into a call of __devicelib_assert_fail, and expects the driver to define it. The
// definition that it supplies meanwhile leaves a note that nobody reads, and carries on.
#include "compiler/primitives.h"
#include "compiler/spirv/passes.h"
#include "kernel-lib/abi/assertion.h"

using namespace llvm;

namespace plumbcl::compiler {

void adoptAssertions(Module& module) {
  // The expression, file, line and function, and then the global and the local id.
  constexpr unsigned kParameters = 10;
  Function* handler = module.getFunction("__devicelib_assert_fail");
  if (handler == nullptr || handler->arg_size() != kParameters) return;
  const auto linkage = handler->hasLocalLinkage() ? GlobalValue::InternalLinkage : GlobalValue::WeakODRLinkage;
  handler->deleteBody();
  handler->setLinkage(linkage);

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", handler));
  SmallVector<Value*> arguments{builder.CreateGlobalString(
      PLUMB_ASSERTION_MARK "%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] Assertion `%s` failed.\n",
      "assertion.format", kConstant)};
  for (unsigned index = 1; index <= kParameters; ++index) arguments.push_back(handler->getArg(index % kParameters));
  auto* type = FunctionType::get(builder.getInt32Ty(), builder.getPtrTy(kConstant), true);
  builder.CreateCall(Function::Create(type, GlobalValue::ExternalLinkage, "printf", module), arguments);
  builder.CreateUnreachable();
}

}  // namespace plumbcl::compiler
