#include "compiler/instrument/subscripts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "compiler/instrument/marks.h"
#include "compiler/lower/mangling.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool isZero(const Value* index) { return isa<ConstantInt>(index) && cast<ConstantInt>(index)->isZero(); }

// It picks a member or an element, rather than moving the pointer.
bool goesInside(const GEPOperator& step) { return step.getNumIndices() == 2 && isZero(step.getOperand(1)); }

bool isAtomicFunction(const User& user) {
  const Function* callee = isa<CallInst>(user) ? cast<CallInst>(user).getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() && unmangledName(callee->getName()).starts_with("atom");
}

bool isOnlyAccessed(const Value& pointer) {
  return all_of(pointer.users(), [&](const User* user) {
    const auto* step = dyn_cast<GEPOperator>(user);
    if (isa<AddrSpaceCastInst>(user) || (step != nullptr && goesInside(*step))) return isOnlyAccessed(*user);
    return getLoadStorePointerOperand(user) == &pointer || isa<MemTransferInst>(user) || isAtomicFunction(*user);
  });
}

// Whether the array at `base` is a member, or a row that is not written as the first.
bool isInnerArray(const Value& base, const Type* array) {
  const auto* step = dyn_cast<GEPOperator>(&base);
  if (step == nullptr && !isa<GlobalVariable>(base)) return false;
  // In a constant address, the steps to first members and first rows have been folded away.
  const Type* outer = nullptr;
  const Type* type = step != nullptr ? step->getResultElementType() : cast<GlobalVariable>(base).getValueType();
  while (type != array && type->isAggregateType() && type->getNumContainedTypes() != 0) {
    outer = std::exchange(type, type->getContainedType(0));
  }
  if (outer != nullptr) return outer->isStructTy() && type == array;
  if (step == nullptr) return false;
  return (goesInside(*step) && step->getSourceElementType()->isStructTy()) || !isZero(*std::prev(step->idx_end()));
}

}  // namespace

void markSubscripts(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    const auto* step = dyn_cast<GEPOperator>(&instruction);
    const auto* array = step != nullptr ? dyn_cast<ArrayType>(step->getSourceElementType()) : nullptr;
    if (array == nullptr || array->getNumElements() < 2 || !goesInside(*step)) continue;
    if (isInnerArray(*step->getPointerOperand(), array) && isOnlyAccessed(*step)) {
      setNote(instruction, {.is_subscript = true});
    }
  }
}

SmallVector<Subscript, 2> subscriptsOf(Value* pointer) {
  SmallVector<Subscript, 2> subscripts;
  for (; isa<GetElementPtrInst, AddrSpaceCastInst>(pointer); pointer = cast<User>(pointer)->getOperand(0)) {
    const auto* step = dyn_cast<GetElementPtrInst>(pointer);
    if (step == nullptr || !noteOf(*step).is_subscript) continue;
    const Subscript subscript{step->getOperand(2), step->getSourceElementType()->getArrayNumElements()};
    const auto* literal = dyn_cast<ConstantInt>(subscript.index);
    if (literal == nullptr || literal->uge(subscript.length)) subscripts.push_back(subscript);
  }
  return subscripts;
}

}  // namespace plumbcl::compiler
