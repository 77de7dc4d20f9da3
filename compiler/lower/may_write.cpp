// Follows a pointer through unoptimised code: arithmetic, simple variables, calls and returns. Anywhere else it has
// escaped, and may be written through.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/lower/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

class Tracker {
 public:
  bool findsWrite(const Value& pointer) {
    derived_.insert(&pointer);
    // The list grows on the way.
    for (size_t next = 0; next < derived_.size();) {
      if (!all_of(derived_[next++]->uses(), [&](const Use& use) { return follow(use); })) return true;
    }
    return false;
  }

 private:
  // False when the use writes, or cannot be followed.
  bool follow(const Use& use) {
    const User* user = use.getUser();
    if (isa<LoadInst, CmpInst>(user)) return true;
    if (isa<GetElementPtrInst, CastInst, BinaryOperator, PHINode, SelectInst, FreezeInst>(user)) {
      derived_.insert(user);
      return true;
    }
    if (const auto* store = dyn_cast<StoreInst>(user)) return use.getOperandNo() == 0 && followVariable(*store);
    if (const auto* call = dyn_cast<CallInst>(user)) return !call->isCallee(&use) && followArgument(*call, use);
    if (const auto* exit = dyn_cast<ReturnInst>(user)) {
      derived_.insert_range(exit->getFunction()->users());
      return true;
    }
    return false;
  }

  bool followVariable(const StoreInst& store) {
    const auto* variable = dyn_cast<AllocaInst>(store.getPointerOperand());
    if (variable == nullptr) return false;
    if (!variables_.insert(variable).second) return true;
    for (const User* user : variable->users()) {
      if (isa<LoadInst>(user)) derived_.insert(user);
    }
    return isAllocaPromotable(variable);
  }

  bool followArgument(const CallInst& call, const Use& use) {
    const unsigned index = call.getArgOperandNo(&use);
    if (call.isByValArgument(index) || call.getIntrinsicID() == Intrinsic::prefetch) return true;
    if (isa<MemTransferInst>(call)) return index == 1;
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr) return false;
    if (callee->isDeclaration()) return callee->getName() == "printf";
    if (index >= callee->arg_size()) return false;
    derived_.insert(callee->getArg(index));
    return true;
  }

  SetVector<const Value*> derived_;
  SmallPtrSet<const AllocaInst*, 8> variables_;
};

}  // namespace

bool mayWriteThrough(const Value& pointer) { return Tracker().findsWrite(pointer); }

}  // namespace plumbcl::compiler
