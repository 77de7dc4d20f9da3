#include "compiler/simplify/known_arguments.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstddef>

#include "kernel-lib/abi/image.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::ArgumentKind;

constexpr StringLiteral kPass = "specialise";
constexpr uint64_t kShortLoop = 32;
constexpr uint64_t kShortStride = 16;

void foldFormat(Function& kernel, const Argument& image, uint64_t format) {
  const DataLayout& layout = kernel.getDataLayout();
  for (Instruction& load : make_early_inc_range(instructions(kernel))) {
    if (!isa<LoadInst>(load) || !load.getType()->isIntegerTy()) continue;
    int64_t offset = 0;
    if (GetPointerBaseWithConstantOffset(load.getOperand(0), offset, layout) != &image) continue;
    const int64_t bit = 8 * (offset - static_cast<int64_t>(offsetof(PlumbImage, layout)));
    const unsigned bits = load.getType()->getIntegerBitWidth();
    if (bit < 0 || bit + bits > 64) continue;
    load.replaceAllUsesWith(ConstantInt::get(load.getType(), APInt(64, format).extractBits(bits, bit)));
    load.eraseFromParent();
  }
}

// The library keeps rare formats out of line only because it does not know which one it has.
void applyFormat(Function& kernel, Argument& image, uint64_t format, LlvmPasses& passes) {
  for (bool inlined = true; inlined;) {
    passes.run(kernel, "sroa");
    foldFormat(kernel, image, format);
    passes.run(kernel, "instsimplify,simplifycfg");
    inlined = false;
    for (User* user : SmallSetVector<User*, 8>(image.user_begin(), image.user_end())) {
      InlineFunctionInfo unused;
      if (isa<CallInst>(user)) inlined |= InlineFunction(*cast<CallInst>(user), unused).isSuccess();
    }
  }
}

using ValueSet = SmallSetVector<const Value*, 16>;

// The argument, and the integers that are computed from it by instructions that `follows` accepts.
ValueSet derivedFrom(const Argument& argument, function_ref<bool(const User&)> follows) {
  ValueSet derived;
  derived.insert(&argument);
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const User* user : derived[next]->users()) {
      if (user->getType()->isIntOrIntVectorTy() && !cast<Instruction>(user)->mayReadOrWriteMemory() && follows(*user))
        derived.insert(user);
    }
  }
  return derived;
}

// The largest value for which a constant would pay.
std::optional<uint64_t> worthKnowingUpTo(const Argument& argument, const LoopInfo& loops) {
  std::optional<uint64_t> most;
  const auto hasOneVariable = [](const User& user) {
    return count_if(user.operand_values(), IsaPred<Instruction, Argument>) == 1;
  };
  const auto staysScalar = [&](const User& user) { return hasOneVariable(user) || isa<SelectInst, FreezeInst>(user); };
  for (const Value* value : derivedFrom(argument, staysScalar)) {
    for (const Use& use : value->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      // Other divisions go through a reciprocal, which is nearly as good.
      const bool divides = user->isIntDivRem() && use.getOperandNo() == 1;
      if (divides && (loops[user->getParent()] != nullptr || user->getType()->getScalarSizeInBits() > 32))
        return UINT64_MAX;
      if (divides || user->getOpcode() == Instruction::Mul) most = kShortStride;
    }
  }
  const auto steersLoop = [&](const User* user) {
    return isa<BranchInst>(user) && loops[cast<Instruction>(user)->getParent()] != nullptr;
  };
  const ValueSet all = derivedFrom(argument, [](const User&) { return true; });
  return any_of(all, [&](const Value* value) { return any_of(value->users(), steersLoop); }) ? kShortLoop : most;
}

}  // namespace

void applyKnownArguments(Function& kernel, const protocol::KernelInfo& info, const protocol::Facts& facts,
                         LlvmPasses& passes, Remarks& remarks) {
  if (!remarks.enabled(kPass)) return;
  for (const auto& [index, bits] : facts.arguments) {
    Argument& argument = *kernel.getArg(index);
    const std::string& name = info.arguments[index].name;
    if (info.arguments[index].kind == ArgumentKind::Image) {
      applyFormat(kernel, argument, bits, passes);
      remarks.applied(kPass, nullptr, "the format of '" + name + "' is a constant");
    } else {
      argument.replaceAllUsesWith(ConstantInt::get(argument.getType(), bits));
      remarks.applied(kPass, nullptr, "'" + name + "' is the constant " + Twine(bits));
    }
  }
}

std::vector<protocol::Hinge> findHinges(Function& kernel, const protocol::KernelInfo& info, const Remarks& remarks) {
  std::vector<protocol::Hinge> hinges;
  if (!remarks.enabled(kPass)) return hinges;
  const LoopInfo loops{DominatorTree(kernel)};
  for (const Argument& argument : kernel.args()) {
    const ArgumentKind kind = info.arguments[argument.getArgNo()].kind;
    if (argument.use_empty()) continue;
    if (kind == ArgumentKind::Image || kind == ArgumentKind::Sampler) {
      hinges.push_back({argument.getArgNo(), UINT64_MAX});
    } else if (kind == ArgumentKind::Value && argument.getType()->isIntegerTy()) {
      if (const std::optional<uint64_t> most = worthKnowingUpTo(argument, loops))
        hinges.push_back({argument.getArgNo(), *most});
    }
  }
  return hinges;
}

}  // namespace plumbcl::compiler
