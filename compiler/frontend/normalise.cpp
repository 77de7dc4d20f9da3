#include "compiler/frontend/normalise.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/lower/modules.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Clang makes each kernel a stub that calls a function with the real body. We keep only that, under the kernel's name.
void removeKernelStubs(Module& module) {
  for (Function* body :
       SmallVector<Function*>(make_pointer_range(make_filter_range(module, [](const Function& function) {
         return function.getName().starts_with("__clang_ocl_kern_imp_");
       })))) {
    const std::string name = body->getName().drop_front(strlen("__clang_ocl_kern_imp_")).str();
    if (Function* stub = module.getFunction(name)) {
      // Kernels are listed in the order of the source.
      module.getFunctionList().splice(stub->getIterator(), module.getFunctionList(), body->getIterator());
      stub->replaceAllUsesWith(body);
      stub->eraseFromParent();
    }
    body->setName(name);
    if (!body->isDeclaration()) body->addFnAttr(kKernelAttribute);
    if (DISubprogram* subprogram = body->getSubprogram()) subprogram->replaceLinkageName(nullptr);
  }
}

// In C99 a plain inline function only stands for a definition elsewhere. Kernels expect it to be one.
void keepInlineBodies(Module& module) {
  for (Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(GlobalValue::WeakODRLinkage);
  }
}

// Clang's __builtin_sinf and the like would become calls to the C library.
void callBuiltinsForIntrinsics(Module& module) {
  constexpr Intrinsic::ID kLibraryFunctions[] = {
      Intrinsic::sin,   Intrinsic::cos,  Intrinsic::tan,  Intrinsic::asin,  Intrinsic::acos, Intrinsic::atan,
      Intrinsic::atan2, Intrinsic::sinh, Intrinsic::cosh, Intrinsic::tanh,  Intrinsic::exp,  Intrinsic::exp2,
      Intrinsic::exp10, Intrinsic::log,  Intrinsic::log2, Intrinsic::log10, Intrinsic::pow};
  for (Function& function : make_early_inc_range(module)) {
    if (!is_contained(kLibraryFunctions, function.getIntrinsicID())) continue;
    const StringRef name = Intrinsic::getBaseName(function.getIntrinsicID()).drop_front(strlen("llvm."));
    const Type* element = function.getReturnType()->getScalarType();
    const std::string scalar = element->isHalfTy() ? "Dh" : element->isFloatTy() ? "f" : "d";
    const auto* vector = dyn_cast<FixedVectorType>(function.getReturnType());
    std::string symbol = formatv("_Z{0}{1}", name.size(), name);
    symbol += vector != nullptr ? formatv("Dv{0}_{1}", vector->getNumElements(), scalar).str() : scalar;
    if (function.arg_size() == 2) symbol += vector != nullptr ? "S_" : scalar;
    function.replaceAllUsesWith(module.getOrInsertFunction(symbol, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

// For SPIR, Clang puts the address space in each variable's location, and gdb cannot read that.
void flattenDebugLocations(Module& module) {
  const auto flattened = [&](const DIExpression* expression) {
    unsigned address_space = 0;
    const DIExpression* rest = DIExpression::extractAddressClass(expression, address_space);
    return DIExpression::get(module.getContext(), rest != nullptr ? rest->getElements() : ArrayRef<uint64_t>());
  };
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
        record.setExpression(flattened(record.getExpression()));
      }
    }
  }
  for (GlobalVariable& variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression*> descriptions;
    variable.getDebugInfo(descriptions);
    for (DIGlobalVariableExpression* description : descriptions) {
      description->replaceOperandWith(1, flattened(description->getExpression()));
    }
  }
}

}  // namespace

void normalise(Module& module) {
  removeKernelStubs(module);
  keepInlineBodies(module);
  callBuiltinsForIntrinsics(module);
  flattenDebugLocations(module);
}

}  // namespace plumbcl::compiler
