#include "compiler/regions/aliasing.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/simplify/addresses.h"

using namespace llvm;

namespace plumbcl::compiler {

bool synchronises(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return isStrongerThanMonotonic(update->getOrdering());
  return instruction.isAtomic() || instruction.isVolatile() ||
         calledPrimitive(instruction) == Primitive::SubGroupBarrier;
}

void separateObjects(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                     const protocol::Facts& facts, Remarks& remarks) {
  constexpr StringLiteral kPass = "separate-buffers";
  const auto anywhere = [&](auto predicate) {
    return any_of(regions.list,
                  [&](const Region& region) { return any_of(instructions(*region.function), predicate); });
  };
  const bool quiet = !anywhere(synchronises);
  // A pointer read from memory may lead to a buffer that is also an argument.
  const bool buffers_apart =
      quiet && facts.disjoint_buffers && remarks.enabled(kPass) && !anywhere(followsUnknownPointer);
  if (buffers_apart) remarks.applied(kPass, nullptr, "the buffers do not overlap");

  for (const auto [index, input] : enumerate(signature.inputs)) {
    if (!regions.list.front().function->getArg(index)->getType()->isPointerTy() || input.kind == Input::Kind::Query)
      continue;
    bool apart = input.kind != Input::Kind::LocalVariable || quiet;
    if (input.kind == Input::Kind::Argument) {
      const protocol::ArgumentKind kind = info.arguments[input.index].kind;
      const bool is_buffer = kind == protocol::ArgumentKind::Global || kind == protocol::ArgumentKind::Constant;
      apart = is_buffer ? buffers_apart : kind != protocol::ArgumentKind::Local || quiet;
    }
    const auto escapes = [index = index](const Region& region) {
      return !findAllAccesses(*region.function->getArg(index));
    };
    if (!apart || any_of(regions.list, escapes)) continue;
    for (const Region& region : regions.list) region.function->addParamAttr(index, Attribute::NoAlias);
  }
}

MDNode* groupParallelAccesses(Function& region, const Signature& signature, bool has_own_slots, Remarks& remarks) {
  constexpr StringLiteral kPass = "parallel-loop";
  if (!remarks.enabled(kPass)) return nullptr;
  const auto obstacle = [&](Instruction& access) -> StringRef {
    if (access.isAtomic() || access.isVolatile()) return "an atomic or volatile access";
    if (!isa<LoadInst, StoreInst>(access)) return "a call";
    const Value* object = getUnderlyingObject(*accessedPointer(access), /*MaxLookup=*/0);
    const unsigned space = object->getType()->getPointerAddressSpace();
    if (space != kPrivate && space != kGeneric) return {};
    const auto* parameter = dyn_cast<Argument>(object);
    const bool is_variable =
        parameter == nullptr || signature.inputs[parameter->getArgNo()].kind == Input::Kind::PrivateVariable;
    return is_variable && !has_own_slots ? "private memory that work-items use in turn" : "";
  };

  MDNode* group = MDNode::getDistinct(region.getContext(), {});
  bool complete = true;
  for (Instruction& access : instructions(region)) {
    if (!access.mayReadOrWriteMemory()) continue;
    const StringRef reason = obstacle(access);
    if (reason.empty()) {
      access.setMetadata(LLVMContext::MD_access_group, group);
    } else {
      remarks.missed(kPass, &access, "work-items keep their order here because of " + reason);
      complete = false;
    }
  }
  if (complete) remarks.applied(kPass, nullptr, "the work-item loop is marked parallel");
  return group;
}

}  // namespace plumbcl::compiler
