// Brings a kernel into one function in SSA form, without the optimiser's licence. Each access then has a call chain of
// its own, and most pointers can be traced to their object at compile time.
//
// SROA deletes an access that it can see to be out of bounds, so it gets only the variables whose every access is
// plainly right. Promoting those, pointers among them, shows more that are.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/build_error.h"
#include "compiler/instrument/access.h"
#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/subscripts.h"
#include "compiler/lower/modules.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr unsigned kMostRounds = 4;

bool isPlainlyRight(const Use& use, uint64_t offset, uint64_t size) {
  auto& user = *cast<Instruction>(use.getUser());
  return !user.isVolatile() && !user.isAtomic() && any_of(accessesOf(user), [&](const Access& access) {
    return access.pointer == &use && isa<Constant>(access.bytes) && offset < size &&
           access.site.bytes <= size - offset && offset % access.site.alignment == 0 && subscriptsOf(use).empty();
  });
}

bool isOnlyAccessedRightly(AllocaInst& variable) {
  const DataLayout& data = variable.getDataLayout();
  const std::optional<TypeSize> size = variable.getAllocationSize(data);
  if (!size) return false;
  SmallVector<std::pair<Value*, APInt>> pointers{{&variable, APInt(64, 0)}};
  while (!pointers.empty()) {
    const auto [pointer, offset] = pointers.pop_back_val();
    for (const Use& use : pointer->uses()) {
      APInt next = offset;
      const auto* step = dyn_cast<GetElementPtrInst>(use.getUser());
      if (isa<AddrSpaceCastInst>(use.getUser()) || (step != nullptr && step->accumulateConstantOffset(data, next))) {
        pointers.emplace_back(use.getUser(), next);
      } else if (!isPlainlyRight(use, offset.getZExtValue(), *size)) {
        return false;
      }
    }
  }
  return true;
}

// An image is only checked where it can be traced to its argument. The kernel is the only external function.
bool holdsImage(const AllocaInst& variable, const protocol::KernelInfo& kernel) {
  return variable.getFunction()->hasExternalLinkage() && any_of(variable.users(), [&](const User* user) {
           const auto* parameter = isa<StoreInst>(user) ? dyn_cast<Argument>(user->getOperand(0)) : nullptr;
           return parameter != nullptr && kernel.arguments[parameter->getArgNo()].kind == protocol::ArgumentKind::Image;
         });
}

}  // namespace

void promoteVariables(Function& function, Instrumentation& shared) {
  for (unsigned round = 0; round < kMostRounds; ++round) {
    SmallVector<AllocaInst*> kept;
    bool has_work = false;
    for (Instruction& instruction : function.front()) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable == nullptr) continue;
      const bool is_watched =
          shared.keeps_variables && !findDVRDeclares(variable).empty() && !holdsImage(*variable, shared.kernel);
      if (is_watched || !isOnlyAccessedRightly(*variable)) {
        kept.push_back(variable);
      } else {
        has_work = true;
      }
    }
    if (!has_work) return;
    IRBuilder<> builder(function.front().getTerminator());
    const auto pins = map_to_vector(
        kept, [&](Value* variable) { return callMarker(builder, Marker::Pin, builder.getVoidTy(), variable); });
    shared.passes.run(function, "sroa<preserve-cfg>");
    for (CallInst* pin : pins) pin->eraseFromParent();
  }
}

void inlineUsersFunctions(Function& kernel, Instrumentation& shared) {
  for (Function& function : *kernel.getParent()) {
    if (isUsers(function)) promoteVariables(function, shared);
  }
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  }
  while (!calls.empty()) {
    CallBase& call = *calls.pop_back_val();
    if (call.getCalledFunction() != nullptr && isUsers(*call.getCalledFunction())) calls.append(inlineCall(call));
  }
  // A block's literal names its function, but nothing calls through that.
  for (Function& function : *kernel.getParent()) {
    if (isUsers(function) && &function != &kernel)
      function.replaceAllUsesWith(Constant::getNullValue(function.getType()));
  }
  keepReachable(*kernel.getParent(), {&kernel});
  promoteVariables(kernel, shared);
}

SmallVector<CallBase*, 8> inlineCall(CallBase& call) {
  InlineFunctionInfo inlined;
  const InlineResult result = InlineFunction(call, inlined, false, nullptr, /*InsertLifetime=*/false);
  if (!result.isSuccess()) refuse(Twine("cannot inline a function to check it: ") + result.getFailureReason());
  return std::move(inlined.InlinedCallSites);
}

}  // namespace plumbcl::compiler
