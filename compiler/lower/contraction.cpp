// llvm.fmuladd lets the back end fuse or not, and it could choose differently at each vector width. Here it becomes
// llvm.fma where the machine has that, and a multiply and an add elsewhere. An explicit llvm.fma on a machine without
// it becomes a call to the library.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Value* softFma(IRBuilderBase& builder, ArrayRef<Value*> operands) {
  Type* type = operands[0]->getType();
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    Value* result = PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      const auto scalars = map_to_vector(operands, [&](Value* v) { return builder.CreateExtractElement(v, lane); });
      result = builder.CreateInsertElement(result, softFma(builder, scalars), lane);
    }
    return result;
  }
  Module& module = *builder.GetInsertBlock()->getModule();
  const char* name = type->isFloatTy() ? "__plumb_soft_fma_f32" : "__plumb_soft_fma_f64";
  return builder.CreateCall(module.getOrInsertFunction(name, type, type, type, type), operands);
}

// The product is exact in double, and a sum that is not lies nowhere near the midpoint of two halves.
Value* halfFma(IRBuilderBase& builder, ArrayRef<Value*> operands) {
  Type* type = operands[0]->getType();
  const auto wide = map_to_vector(
      operands, [&](Value* v) { return builder.CreateFPExt(v, type->getWithNewType(builder.getDoubleTy())); });
  return builder.CreateFPTrunc(builder.CreateFAdd(builder.CreateFMul(wide[0], wide[1]), wide[2]), type);
}

void decide(CallInst& call, bool has_fma) {
  const bool is_half = call.getType()->getScalarType()->isHalfTy();
  const bool must_fuse = call.getIntrinsicID() == Intrinsic::fma;
  const SmallVector<Value*, 3> operands(call.args());
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  if (has_fma && !is_half) {
    if (!must_fuse) replaceInstruction(call, builder.CreateIntrinsic(Intrinsic::fma, {call.getType()}, operands));
  } else if (must_fuse) {
    replaceInstruction(call, is_half ? halfFma(builder, operands) : softFma(builder, operands));
  } else {
    replaceInstruction(call, builder.CreateFAdd(builder.CreateFMul(operands[0], operands[1]), operands[2]));
  }
}

}  // namespace

void decideContraction(Module& module, bool has_fma) {
  SmallVector<CallInst*> calls;
  for (Function& function : module) {
    if (is_contained({Intrinsic::fma, Intrinsic::fmuladd}, function.getIntrinsicID())) calls.append(callsTo(&function));
  }
  for (CallInst* call : calls) decide(*call, has_fma);
}

}  // namespace plumbcl::compiler
