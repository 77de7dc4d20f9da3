// What depends on which kernel is being compiled: how it takes its arguments, and its sub-groups and collectives.
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The value of a parameter that now arrives at `address`.
Value* received(IRBuilderBase& builder, const Argument& parameter, Value* address) {
  const DataLayout& data = parameter.getParent()->getDataLayout();
  if (!parameter.hasByValAttr()) return builder.CreateLoad(parameter.getType(), address);
  // Every work-item has a struct of its own, but only one that writes to it can tell.
  if (!mayWriteThrough(parameter)) return address;
  Type* type = parameter.getParamByValType();
  const Align alignment = data.getValueOrABITypeAlignment(parameter.getParamAlign(), type);
  auto* copy = new AllocaInst(type, kPrivate, nullptr, alignment, "", builder.GetInsertBlock()->begin());
  builder.CreateMemCpy(copy, alignment, address, alignment, data.getTypeAllocSize(type));
  return copy;
}

}  // namespace

Function& passBytesByAddress(Function& kernel, const protocol::KernelInfo& info) {
  LLVMContext& context = kernel.getContext();
  const auto is_bytes = [&](const Argument& parameter) {
    return info.arguments[parameter.getArgNo()].passing == protocol::Passing::Bytes;
  };
  const auto types = map_to_vector(kernel.args(), [&](const Argument& parameter) -> Type* {
    return is_bytes(parameter) ? PointerType::get(context, kPrivate) : parameter.getType();
  });
  Function& moved = moveToSignature(kernel, FunctionType::get(kernel.getReturnType(), types, false));
  // Without signext and zeroext too: Passing does not say how a narrow integer is widened.
  moved.setAttributes(AttributeList::get(context, kernel.getAttributes().getFnAttrs(), {}, {}));
  IRBuilder<> builder(&moved.front(), moved.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  for (auto [before, after] : zip_equal(kernel.args(), moved.args())) {
    before.replaceAllUsesWith(is_bytes(before) ? received(builder, before, &after) : &after);
  }
  kernel.eraseFromParent();
  return moved;
}

void answerKernelQueries(Module& module, const protocol::KernelInfo& info) {
  for (CallInst* call : callsTo(findPrimitive(module, Primitive::MaxSubGroupSize))) {
    replaceInstruction(*call, ConstantInt::get(call->getType(), info.sub_group_size));
  }
  const auto collectives = callsTo(findPrimitive(module, Primitive::CollectiveMemory));
  if (collectives.empty()) return;
  Type* type = ArrayType::get(Type::getInt64Ty(module.getContext()), kPlumbMaxWorkGroupSize + 1);
  auto* memory =
      new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage, UndefValue::get(type),
                         "collective.memory", nullptr, GlobalValue::NotThreadLocal, kLocal);
  memory->setAlignment(Align(kPlumbAlignment));
  for (CallInst* call : collectives) replaceInstruction(*call, memory);
}

}  // namespace plumbcl::compiler
