#include "compiler/simplify/bind_inputs.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/ir_utilities.h"
#include "compiler/simplify/addresses.h"
#include "compiler/simplify/launch_facts.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::ArgumentKind;

// All the copies of a private variable up to this size make one small object.
constexpr uint64_t kMostSmallPrivateBytes = protocol::kSmallLimit / (2 * kPlumbMaxWorkGroupSize);

class Binder {
 public:
  Binder(Function& kernel, const protocol::Facts& facts, Signature& signature)
      : kernel_(kernel), facts_(facts), signature_(signature), builder_(kernel.getContext()) {}

  void addArguments(const protocol::KernelInfo& info) {
    for (Argument& argument : kernel_.args()) {
      const protocol::ArgumentInfo& about = info.arguments[argument.getArgNo()];
      const bool is_buffer = about.kind == ArgumentKind::Global || about.kind == ArgumentKind::Constant;
      const bool is_small = is_buffer ? facts_.small_buffers : argument.getType()->isPointerTy();
      add({Input::Kind::Argument, argument.getArgNo()}, argument.getType(), &argument, is_small);
    }
  }

  void addLocalVariables() {
    for (GlobalVariable& variable : kernel_.getParent()->globals()) {
      if (variable.getAddressSpace() != kLocal) continue;
      convertUsersOfConstantsToInstructions({&variable}, &kernel_);
      const Align alignment = std::max(variable.getAlign().valueOrOne(), Align(64));
      signature_.alignment = std::max(signature_.alignment, alignment);
      const uint64_t offset = alignTo(signature_.local_bytes + kPlumbLocalMargin, alignment);
      signature_.local_bytes = offset + kernel_.getDataLayout().getTypeAllocSize(variable.getValueType());
      add({Input::Kind::LocalVariable, offset}, variable.getType(), &variable, true);
    }
    signature_.local_bytes = alignTo(signature_.local_bytes + kPlumbLocalMargin, kPlumbAlignment);
  }

  void addPrivateVariables() {
    for (Instruction& instruction : instructions(kernel_)) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (variable == nullptr) continue;
      const Align alignment = std::max(variable->getAlign(), Align(8));
      signature_.alignment = std::max(signature_.alignment, alignment);
      const uint64_t bytes =
          alignTo(std::max<uint64_t>(*variable->getAllocationSize(kernel_.getDataLayout()), 1), alignment);
      const uint64_t offset = alignTo(signature_.bytes_per_slot, alignment);
      signature_.bytes_per_slot = offset + bytes;
      add({.kind = Input::Kind::PrivateVariable, .index = offset, .bytes = bytes}, variable->getType(), variable,
          bytes <= kMostSmallPrivateBytes);
    }
    signature_.bytes_per_slot = alignTo(signature_.bytes_per_slot, 8);
    add({Input::Kind::SavedValues, signature_.bytes_per_slot}, builder_.getPtrTy(), nullptr, true);
    add({Input::Kind::Tallies}, builder_.getPtrTy(kLocal), nullptr, true);
    add({Input::Kind::SharedBefore}, builder_.getPtrTy());
    add({Input::Kind::SharedAfter}, builder_.getPtrTy());
    add({Input::Kind::Slot}, builder_.getInt32Ty());
    add({Input::Kind::Slots}, builder_.getInt32Ty());
  }

  // Ids and sizes take 32 bits where they fit, so that vectors of them are half as wide.
  void addQueries() {
    for (unsigned query = 0; query <= static_cast<unsigned>(Primitive::GlobalOffset); ++query) {
      for (unsigned dimension = 0; dimension < 3; ++dimension) {
        const Input input = Input::of(static_cast<Primitive>(query), dimension);
        add(input, builder_.getIntNTy(rangeOf(input.query, dimension, facts_).getActiveBits() < 32 ? 32 : 64));
      }
    }
    add(Input::of(Primitive::WorkDim), builder_.getInt32Ty());
    add(Input::of(Primitive::Launch), builder_.getPtrTy(kGlobal));
    for (const Primitive query : {Primitive::IsLocal, Primitive::IsPrivate}) {
      for (unsigned bound = 0; bound < Input::kBounds; ++bound) add(Input::of(query, bound), builder_.getInt64Ty());
    }
  }

  Function& moveBody() {
    const auto types = map_to_vector(parameters_, [](const Parameter& parameter) { return parameter.type; });
    Function& item = createFunction(kernel_, builder_.getVoidTy(), types, "item");
    item.splice(item.end(), &kernel_);
    for (auto [argument, parameter, input] : zip(item.args(), parameters_, signature_.inputs)) {
      if (parameter.is_small_root) markSmallRoot(argument);
      if (input.kind == Input::Kind::SavedValues) markSlotArrays(argument);
      if (input.kind == Input::Kind::Query && input.query <= Primitive::GlobalOffset &&
          argument.getType()->isIntegerTy(32)) {
        argument.addAttr(Attribute::get(item.getContext(), Attribute::Range,
                                        rangeOf(input.query, input.index, facts_).truncate(32)));
      }
      if (parameter.replaces == nullptr) continue;
      argument.setName(parameter.replaces->getName());
      parameter.replaces->replaceUsesWithIf(&argument, [](const Use& use) { return isa<Instruction>(use.getUser()); });
    }
    for (Instruction& instruction : make_early_inc_range(instructions(item))) {
      const std::optional<Primitive> query = calledPrimitive(instruction);
      if (query && *query <= Primitive::IsPrivate && *query != Primitive::Barrier) {
        instruction.replaceAllUsesWith(answer(item, *query, instruction));
      } else if (!isa<AllocaInst>(instruction)) {
        continue;
      }
      instruction.eraseFromParent();
    }
    return item;
  }

 private:
  struct Parameter {
    Type* type;
    Value* replaces;
    bool is_small_root;
  };

  void add(const Input& input, Type* type, Value* replaces = nullptr, bool is_small_root = false) {
    signature_.inputs.push_back(input);
    parameters_.push_back({type, replaces, is_small_root});
  }

  Value* answer(Function& item, Primitive query, Instruction& call) {
    builder_.SetInsertPoint(&call);
    const auto input = [&](unsigned index) { return signature_.find(item, Input::of(query, index)); };
    if (query <= Primitive::GlobalOffset) return builder_.CreateZExt(input(dimensionOf(call)), call.getType());
    if (query == Primitive::WorkDim || query == Primitive::Launch) return input(0);
    Value* address = builder_.CreatePtrToInt(call.getOperand(0), builder_.getInt64Ty());
    Value* inside = builder_.getFalse();
    for (unsigned start = 0; start < Input::kBounds; start += 2) {
      inside = builder_.CreateOr(builder_.CreateICmpULT(builder_.CreateSub(address, input(start)), input(start + 1)),
                                 inside);
    }
    return builder_.CreateZExt(inside, call.getType());
  }

  Function& kernel_;
  const protocol::Facts& facts_;
  Signature& signature_;
  IRBuilder<> builder_;
  SmallVector<Parameter> parameters_;
};

}  // namespace

Function& bindInputs(Function& kernel, const protocol::KernelInfo& info, const protocol::Facts& facts,
                     Signature& signature) {
  Binder binder(kernel, facts, signature);
  binder.addArguments(info);
  binder.addLocalVariables();
  binder.addPrivateVariables();
  binder.addQueries();
  Function& item = binder.moveBody();
  kernel.eraseFromParent();
  return item;
}

}  // namespace plumbcl::compiler
