#include "compiler/simplify/volatile_constants.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace plumbcl::compiler {

void dropVolatilityOfConstants(Function& kernel, Remarks& remarks) {
  constexpr StringLiteral kPass = "volatile-constants";
  if (!remarks.enabled(kPass)) return;
  for (Instruction& variable : make_filter_range(kernel.getEntryBlock(), IsaPred<AllocaInst>)) {
    const auto isAccess = [&](const User* user) {
      return getLoadStorePointerOperand(user) == &variable || isa<LifetimeIntrinsic>(user);
    };
    // Lowering's own store of zero is not volatile.
    const auto isSetting = [](const User* user) { return isa<StoreInst>(user) && cast<StoreInst>(user)->isVolatile(); };
    if (!all_of(variable.users(), isAccess) || count_if(variable.users(), isSetting) != 1) continue;
    for (User* user : variable.users()) {
      if (auto* load = dyn_cast<LoadInst>(user)) load->setVolatile(false);
      if (isSetting(user)) {
        cast<StoreInst>(user)->setVolatile(false);
        remarks.applied(kPass, cast<StoreInst>(user), "this volatile variable is set once, and stays in a register");
      }
    }
  }
}

}  // namespace plumbcl::compiler
