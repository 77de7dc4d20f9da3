// printf(format, ...) becomes launch->print(launch, format, packed), with kernel-lib/abi/printf.h's packing.
#include "kernel-lib/abi/printf.h"

#include <bit>
#include <cstddef>

#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr Align kAlignment = Align::Constant<8>();

PlumbPrintKind kindOf(const Type& element) {
  if (element.isIntegerTy()) return kPlumbPrintInteger;
  if (element.isFloatingPointTy()) return kPlumbPrintFloat;
  return element.getPointerAddressSpace() == kConstant ? kPlumbPrintString : kPlumbPrintPointer;
}

PlumbPrintArgument headerFor(Type& type, const DataLayout& data) {
  const auto* vector = dyn_cast<FixedVectorType>(&type);
  return {.kind = kindOf(*type.getScalarType()),
          .element_bytes = static_cast<plumb_u8>(data.getTypeStoreSize(type.getScalarType())),
          .elements = static_cast<plumb_u8>(vector != nullptr ? vector->getNumElements() : 1)};
}

Value* pack(IRBuilderBase& builder, CallInst& call) {
  const DataLayout& data = call.getDataLayout();
  SmallVector<Value*> items;
  for (Value* argument : drop_begin(call.args())) {
    items.push_back(builder.getInt64(std::bit_cast<uint64_t>(headerFor(*argument->getType(), data))));
    items.push_back(argument);
  }
  items.push_back(builder.getInt64(std::bit_cast<uint64_t>(PlumbPrintArgument{.kind = kPlumbPrintEnd})));

  auto* packed =
      new AllocaInst(builder.getInt8Ty(), kPrivate, nullptr, kAlignment, "", call.getFunction()->front().begin());
  Layout layout;
  for (Value* item : items) {
    const uint64_t offset = layout.add(data.getTypeStoreSize(item->getType()), kAlignment);
    builder.CreateAlignedStore(item, builder.CreatePtrAdd(packed, builder.getInt64(offset)), kAlignment);
  }
  packed->setAllocatedType(ArrayType::get(builder.getInt8Ty(), layout.bytes()));
  return packed;
}

}  // namespace

void lowerPrintf(Module& module) {
  for (CallInst* call : callsTo(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    Value* launch = callPrimitive(builder, Primitive::Launch);
    Value* print = loadAbiField(builder, builder.getPtrTy(), launch, offsetof(PlumbLaunch, print));
    Value* format = call->getArgOperand(0);
    auto* type = FunctionType::get(call->getType(), {launch->getType(), format->getType(), builder.getPtrTy()}, false);
    replaceInstruction(*call, builder.CreateCall(type, print, {launch, format, pack(builder, *call)}));
  }
}

}  // namespace plumbcl::compiler
