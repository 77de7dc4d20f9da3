#include "compiler/freedoms/products.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/mangling.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using Copies = SetVector<const Value*>;

bool isTerm(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  if (isMultiplyAdd(*user)) return use.getOperandNo() == 2;
  if (user->getOpcode() == Instruction::FAdd || user->getOpcode() == Instruction::FSub) return true;
  // Private arrays and structs are not followed.
  const auto* store = dyn_cast<StoreInst>(user);
  return store != nullptr && store->getPointerAddressSpace() != kGlobal && store->getPointerAddressSpace() != kLocal;
}

void addLaterLoads(const StoreInst& store, Copies& copies) {
  const Value* object = getUnderlyingObject(store.getPointerOperand());
  for (const Instruction& instruction : instructions(store.getFunction())) {
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || getUnderlyingObject(load->getPointerOperand()) != object) continue;
    if (isPotentiallyReachable(&store, load)) copies.insert(load);
  }
}

void addCopies(const Use& use, Copies& copies) {
  const auto* user = cast<Instruction>(use.getUser());
  if (isa<UnaryOperator, PHINode, SelectInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst,
          ExtractValueInst, InsertValueInst, FPExtInst, BitCastInst>(user)) {
    copies.insert(user);
  } else if (isa<ReturnInst>(user)) {
    copies.insert_range(user->getFunction()->users());
  } else if (const auto* store = dyn_cast<StoreInst>(user)) {
    addLaterLoads(*store, copies);
  } else if (const auto* call = dyn_cast<CallInst>(user)) {
    const Function* callee = call->getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration()) {
      copies.insert(callee->getArg(use.getOperandNo()));
    } else if (callee != nullptr && unmangledName(callee->getName()) == "select") {
      copies.insert(call);
    }
  }
}

}  // namespace

bool isMultiplyAdd(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() &&
         (callee->getIntrinsicID() == Intrinsic::fmuladd || unmangledName(callee->getName()) == "mad");
}

bool mayReachAddition(const Instruction& product) {
  Copies copies;
  copies.insert(&product);
  for (size_t next = 0; next < copies.size(); ++next) {
    if (isa<Constant>(copies[next])) continue;
    for (const Use& use : copies[next]->uses()) {
      if (isTerm(use)) return true;
      addCopies(use, copies);
    }
  }
  return false;
}

}  // namespace plumbcl::compiler
