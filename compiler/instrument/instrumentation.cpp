#include "compiler/instrument/instrumentation.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/instrument/marks.h"
#include "compiler/ir_utilities.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {

protocol::CodePlace placeOf(const DILocation* location) {
  if (location == nullptr) return {};
  return {.file = location->getFilename().str(),
          .function = location->getScope()->getSubprogram()->getName().str(),
          .line = location->getLine(),
          .column = location->getColumn()};
}

unsigned Instrumentation::addObject(protocol::CheckedObject object) {
  table.objects.push_back(std::move(object));
  return table.objects.size() - 1;
}

ConstantInt* Instrumentation::addSite(const Instruction& instruction, protocol::CheckSite site) {
  for (const DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
    site.chain.push_back(placeOf(at));
  }
  if (site.builtin.empty()) site.builtin = noteOf(instruction).builtin;
  table.sites.push_back(std::move(site));
  return ConstantInt::get(Type::getInt32Ty(instruction.getContext()), table.sites.size() - 1);
}

Value* checkedLaunch(IRBuilderBase& builder) { return callPrimitive(builder, Primitive::Launch); }

Value* checkedItem(IRBuilderBase& builder) { return callMarker(builder, Marker::Item, builder.getPtrTy()); }

CallInst* callChecker(IRBuilderBase& builder, size_t field, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  auto* type = FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, false);
  CallInst* call =
      builder.CreateCall(type, loadAbiField(builder, builder.getPtrTy(), checkedLaunch(builder), field), arguments);
  call->setDoesNotThrow();
  return call;
}

void appendGlobalId(IRBuilderBase& builder, SmallVectorImpl<Value*>& arguments) {
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    arguments.push_back(callPrimitive(builder, Primitive::GlobalId, builder.getInt32(dimension)));
  }
}

Values insertChoice(IRBuilderBase& builder, Value* condition, Emit usual, Emit rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : rare();
  const DebugLoc location = builder.getCurrentDebugLocation();
  Instruction& next = *builder.GetInsertPoint();
  Instruction* ends[2] = {};
  SplitBlockAndInsertIfThenElse(condition, next.getIterator(), &ends[0], &ends[1], likely(builder));
  const auto moveTo = [&](Instruction* position) {
    builder.SetInsertPoint(position);
    builder.SetCurrentDebugLocation(location);
  };
  moveTo(ends[0]);
  const Values first = usual();
  moveTo(ends[1]);
  const Values second = rare();
  moveTo(&next);
  Values merged;
  for (const auto [a, b] : zip_equal(first, second)) {
    PHINode* phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, ends[0]->getParent());
    phi->addIncoming(b, ends[1]->getParent());
    merged.push_back(phi);
  }
  return merged;
}

void insertRarely(IRBuilderBase& builder, Value* condition, function_ref<void()> body) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? body() : void();
  const DebugLoc location = builder.getCurrentDebugLocation();
  Instruction& next = *builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, next.getIterator(), false, unlikely(builder)));
  builder.SetCurrentDebugLocation(location);
  body();
  builder.SetInsertPoint(&next);
  builder.SetCurrentDebugLocation(location);
}

void markFault(IRBuilderBase& builder, Value* condition, protocol::SiteKind kind, Value* left, Value* right,
               unsigned bits) {
  if (condition == builder.getFalse()) return;
  const auto word = [&](Value* value) { return builder.CreateSExtOrTrunc(value, builder.getInt64Ty()); };
  callMarker(
      builder, Marker::Fault, builder.getVoidTy(),
      {condition, builder.getInt32(static_cast<unsigned>(kind)), builder.getInt32(bits / 8), word(left), word(right)});
}

Value* fitsIn(IRBuilderBase& builder, Value* offset, Value* bytes, Value* extent) {
  const auto* known = dyn_cast<ConstantInt>(extent);
  if (known != nullptr && known->isZero()) return builder.getFalse();
  Value* past_last =
      builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, extent, builder.CreateSub(bytes, builder.getInt64(1)));
  return builder.CreateICmpULT(offset, past_last);
}

}  // namespace plumbcl::compiler
