// Clang gives images, samplers and events the types target("spirv.*"), which no back end knows. An image becomes a
// pointer to its descriptor, a sampler its CLK_* bits in 64, and an event a pointer.
#include <llvm/IR/InstIterator.h>

#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Type* lowered(Type* type) {
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
    if (opaque->getName() == "spirv.Sampler") return Type::getInt64Ty(type->getContext());
    return PointerType::get(type->getContext(), kGlobal);
  }
  if (const auto* array = dyn_cast<ArrayType>(type)) {
    return ArrayType::get(lowered(array->getElementType()), array->getNumElements());
  }
  if (const auto* function = dyn_cast<FunctionType>(type)) {
    return FunctionType::get(lowered(function->getReturnType()), map_to_vector(function->params(), lowered),
                             function->isVarArg());
  }
  return type;
}

void lowerSignature(Function& function) {
  auto* type = cast<FunctionType>(lowered(function.getFunctionType()));
  if (type == function.getFunctionType()) return;
  Function& moved = moveToSignature(function, type);
  for (auto [before, after] : zip_equal(function.args(), moved.args())) {
    before.mutateType(after.getType());
    before.replaceAllUsesWith(&after);
  }
  function.eraseFromParent();
}

void lower(Instruction& instruction) {
  for (Use& operand : instruction.operands()) {
    // These types have no constants but null and poison.
    Type* type = lowered(operand->getType());
    if (type != operand->getType() && isa<Constant>(operand)) operand.set(Constant::getNullValue(type));
  }
  if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
    variable->setAllocatedType(lowered(variable->getAllocatedType()));
  } else if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) {
    element->setSourceElementType(lowered(element->getSourceElementType()));
    element->setResultElementType(lowered(element->getResultElementType()));
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    call->mutateFunctionType(cast<FunctionType>(lowered(call->getFunctionType())));
  }
  instruction.mutateType(lowered(instruction.getType()));
}

Value* convertedHandle(CallInst& call) {
  Value* handle = call.getArgOperand(0);
  const auto opcode = CastInst::getCastOpcode(handle, /*SrcIsSigned=*/false, call.getType(), /*DstIsSigned=*/false);
  return IRBuilder<>(&call).CreateCast(opcode, handle, call.getType());
}

}  // namespace

bool convertsHandle(const Function& function) {
  if (function.getName().starts_with(kHandleConversion)) return true;
  return is_contained({"__translate_sampler_initializer", "__plumb_image_descriptor", "__plumb_sampler_bits"},
                      unmangledName(function.getName()));
}

void lowerOpaqueTypes(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    Type* type = lowered(variable.getValueType());
    if (type != variable.getValueType()) variable.replaceInitializer(Constant::getNullValue(type));
  }
  for (Function& function : make_early_inc_range(module)) {
    for (Instruction& instruction : instructions(function)) lower(instruction);
    lowerSignature(function);
  }
  for (Function& function : module) {
    if (!convertsHandle(function)) continue;
    for (CallInst* call : callsTo(&function)) {
      replaceInstruction(*call, convertedHandle(*call));
    }
  }
}

}  // namespace plumbcl::compiler
