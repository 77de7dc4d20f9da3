// Clang gives OpenCL's opaque types the types target("spirv.*"), which no back end knows. An image becomes a pointer to
// its descriptor, and an async copy's event a pointer. A sampler becomes its CLK_* bits in 64; a pipe, a reservation, a
// queue and an event on the device become their handles.
#include <llvm/IR/InstIterator.h>

#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kIntegerHandles[] = {"spirv.Sampler", "spirv.Pipe", "spirv.ReserveId", "spirv.Queue",
                                             "spirv.DeviceEvent"};

Type* lowered(Type* type) {
  if (const auto* opaque = dyn_cast<TargetExtType>(type)) {
    if (is_contained(kIntegerHandles, opaque->getName())) return Type::getInt64Ty(type->getContext());
    return PointerType::get(type->getContext(), kGlobal);
  }
  if (const auto* array = dyn_cast<ArrayType>(type)) {
    return ArrayType::get(lowered(array->getElementType()), array->getNumElements());
  }
  if (const auto* record = dyn_cast<StructType>(type)) {
    const auto fields = map_to_vector(record->elements(), lowered);
    if (!equal(fields, record->elements())) return StructType::get(type->getContext(), fields, record->isPacked());
  }
  if (const auto* function = dyn_cast<FunctionType>(type)) {
    return FunctionType::get(lowered(function->getReturnType()), map_to_vector(function->params(), lowered),
                             function->isVarArg());
  }
  return type;
}

// The opaque types themselves have no constants but null and poison.
Constant* loweredConstant(Constant* value) {
  Type* type = lowered(value->getType());
  if (type == value->getType()) return value;
  if (!isa<ConstantAggregate>(value)) return Constant::getNullValue(type);
  const auto parts =
      map_to_vector(value->operand_values(), [](Value* part) { return loweredConstant(cast<Constant>(part)); });
  auto* array = dyn_cast<ArrayType>(type);
  return array != nullptr ? ConstantArray::get(array, parts) : ConstantStruct::get(cast<StructType>(type), parts);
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
    if (auto* constant = dyn_cast<Constant>(operand)) operand.set(loweredConstant(constant));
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
  return is_contained({"__translate_sampler_initializer", "__plumb_image_descriptor", "__plumb_sampler_bits",
                       "__plumb_handle_bits", "__plumb_as_reservation", "__plumb_as_queue", "__plumb_as_event"},
                      unmangledName(function.getName()));
}

void lowerOpaqueTypes(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer()) variable.replaceInitializer(loweredConstant(variable.getInitializer()));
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
