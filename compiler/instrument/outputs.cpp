// Marks the values that leave a kernel other than by a plain store, and so must be initialised: what printf is given,
// a packet for a pipe, and the members of a private struct that is assigned to global memory.
//
// Padding, arrays and unions are seldom full, so they are only copied, and stay uninitialised where they go.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

void markOutput(IRBuilderBase& builder, Value* value, SiteKind kind) {
  callMarker(builder, Marker::Output, builder.getVoidTy(), {value, builder.getInt32(static_cast<unsigned>(kind))});
}

// Null unless it is private memory whose type is plain to see.
Type* privateTypeAt(const Value& pointer) {
  if (pointer.getType()->getPointerAddressSpace() != kPrivate) return nullptr;
  if (const auto* variable = dyn_cast<AllocaInst>(&pointer)) return variable->getAllocatedType();
  if (const auto* parameter = dyn_cast<Argument>(&pointer)) return parameter->getParamByValType();
  return isa<GetElementPtrInst>(pointer) ? cast<GetElementPtrInst>(pointer).getResultElementType() : nullptr;
}

// An empty struct has one byte, which nothing sets.
bool hasPlainMembers(const StructType& record) {
  return record.hasName() && record.getName().starts_with("struct.") &&
         !(record.getNumElements() == 1 && record.getElementType(0)->isIntegerTy(8));
}

void markContents(IRBuilderBase& builder, Value* address, Type* type, SiteKind kind) {
  if (type->isSingleValueType()) return markOutput(builder, builder.CreateAlignedLoad(type, address, Align(1)), kind);
  auto* record = dyn_cast<StructType>(type);
  if (record == nullptr || !hasPlainMembers(*record)) return;
  for (const auto [index, member] : enumerate(record->elements())) {
    markContents(builder, builder.CreateStructGEP(record, address, index), member, kind);
  }
}

// After the copy, so that a fault in its source is reported as the copy's.
void markCopy(CallInst& copy, Value* source, const Value* bytes, SiteKind kind) {
  if (auto* generic = dyn_cast<AddrSpaceCastInst>(source)) source = generic->getPointerOperand();
  Type* type = privateTypeAt(*source);
  const auto* known = dyn_cast<ConstantInt>(bytes);
  if (type == nullptr || known == nullptr || !known->equalsInt(copy.getDataLayout().getTypeAllocSize(type))) return;
  IRBuilder<> builder(copy.getNextNode());
  builder.SetCurrentDebugLocation(copy.getDebugLoc());
  markContents(builder, source, type, kind);
}

void mark(CallInst& call) {
  const StringRef name = call.getCalledFunction()->getName();
  if (auto* copy = dyn_cast<MemTransferInst>(&call); copy != nullptr && copy->getDestAddressSpace() == kGlobal) {
    markCopy(call, copy->getRawSource(), copy->getLength(), SiteKind::Member);
  } else if (name.starts_with("__write_pipe_") && call.arg_size() >= 4) {
    // The last three are the packet, its size and its alignment.
    markCopy(call, call.getArgOperand(call.arg_size() - 3), call.getArgOperand(call.arg_size() - 2), SiteKind::Packet);
  } else if (name == "printf") {
    IRBuilder<> builder(&call);
    for (Value* argument : call.args()) {
      if (!isa<Constant>(argument)) markOutput(builder, argument, SiteKind::Print);
    }
  }
}

}  // namespace

void markOutputs(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr && call->getCalledFunction()->isDeclaration())
      mark(*call);
  }
}

}  // namespace plumbcl::compiler
