#include "compiler/frontend/normalise.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/frontend/lifetimes.h"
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

// The stubs of enqueued blocks are named after their function, which two files may both have as a static one.
void hideBlockStubs(Module& module) {
  for (Function& function : module) {
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL && function.getName().contains("_block_invoke")) {
      function.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

// Clang compares two queues or two events with an icmp, which LLVM does not allow on their types.
void compareHandlesByBits(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* comparison = dyn_cast<ICmpInst>(&instruction);
    if (comparison == nullptr || !comparison->getOperand(0)->getType()->isTargetExtTy()) continue;
    IRBuilder<> builder(comparison);
    Type* type = comparison->getOperand(0)->getType();
    const FunctionCallee bits = function.getParent()->getOrInsertFunction(
        type->getTargetExtName() == "spirv.Queue" ? "__bits_of_queue" : "__bits_of_event", builder.getInt64Ty(), type);
    for (Use& operand : comparison->operands()) operand.set(builder.CreateCall(bits, operand.get()));
  }
}

// In C99 a plain inline function only stands for a definition elsewhere. Kernels expect it to be one.
void keepInlineBodies(Module& module) {
  for (Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(GlobalValue::WeakODRLinkage);
  }
}

// The built-in whose parameters all have the type of its result.
FunctionCallee builtinNamed(Module& module, StringRef name, Type* type, unsigned parameters) {
  const Type* element = type->getScalarType();
  const std::string scalar = element->isHalfTy() ? "Dh" : element->isFloatTy() ? "f" : "d";
  const auto* vector = dyn_cast<FixedVectorType>(type);
  std::string symbol = formatv("_Z{0}{1}", name.size(), name);
  symbol += vector != nullptr ? formatv("Dv{0}_{1}", vector->getNumElements(), scalar).str() : scalar;
  for (unsigned i = 1; i < parameters; ++i) symbol += vector != nullptr ? "S_" : scalar;
  return module.getOrInsertFunction(symbol, FunctionType::get(type, SmallVector<Type*, 2>(parameters, type), false));
}

// What an instruction would call in the C library, or nothing.
StringRef libraryFunctionOf(const Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::FRem) return "fmod";
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic == nullptr) return "";
  constexpr StringLiteral kNames[] = {"sin",  "cos", "tan",  "asin",  "acos", "atan", "atan2", "sinh", "cosh",
                                      "tanh", "exp", "exp2", "exp10", "log",  "log2", "log10", "pow"};
  const StringRef name = Intrinsic::getBaseName(intrinsic->getIntrinsicID()).split('.').second;
  return is_contained(kNames, name) ? name : "";
}

}  // namespace

void avoidTheCLibrary(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const StringRef name = libraryFunctionOf(instruction);
      if (name.empty()) continue;
      auto* call = dyn_cast<CallInst>(&instruction);
      const SmallVector<Value*, 2> operands(call != nullptr ? call->args() : instruction.operands());
      const FunctionCallee builtin = builtinNamed(module, name, instruction.getType(), operands.size());
      replaceInstruction(instruction, IRBuilder<>(&instruction).CreateCall(builtin, operands));
    }
  }
}

void flattenDebugLocations(Module& module) {
  const auto flattened = [&](const DIExpression* expression) {
    // DIExpression::extractAddressClass() would garble what follows these.
    const ArrayRef<uint64_t> steps = expression->getElements();
    const bool has_space = steps.size() >= 4 && steps[0] == dwarf::DW_OP_constu && steps[2] == dwarf::DW_OP_swap &&
                           steps[3] == dwarf::DW_OP_xderef;
    return DIExpression::get(module.getContext(), steps.drop_front(has_space ? 4 : 0));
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

void normalise(Module& module) {
  removeKernelStubs(module);
  hideBlockStubs(module);
  for_each(module, compareHandlesByBits);
  aimDestructors(module);
  keepInlineBodies(module);
  avoidTheCLibrary(module);
  flattenDebugLocations(module);
}

}  // namespace plumbcl::compiler
