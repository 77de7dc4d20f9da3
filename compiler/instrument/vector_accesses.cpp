// Makes an access to some components of a vector touch only those.
//
//   v = load p; v.y = y; store v, p      =>      store y, p + 4
//
// Clang reads and rewrites the whole vector, which would race with a work-item that owns another component, and would
// output the components that are still uninitialised.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The components of `edit` that differ from those of its first operand. Nothing if it is no such edit, as in `v =
// v.yx`.
std::optional<SmallVector<int>> replacedComponents(const ShuffleVectorInst& edit) {
  if (edit.changesLength()) return std::nullopt;
  SmallVector<int> replaced;
  const int lanes = edit.getShuffleMask().size();
  for (const int lane : seq(lanes)) {
    if (edit.getMaskValue(lane) >= lanes) {
      replaced.push_back(lane);
    } else if (edit.getMaskValue(lane) != lane) {
      return std::nullopt;
    }
  }
  return replaced;
}

// Where a component of the vector that `access` reads or writes lies, and its alignment there.
std::pair<Value*, Align> componentOf(IRBuilderBase& builder, Instruction& access, Value* index) {
  const auto* vector = cast<FixedVectorType>(getLoadStoreType(&access));
  Type* element = vector->getElementType();
  Type* array = ArrayType::get(element, vector->getNumElements());
  return {builder.CreateGEP(array, getLoadStorePointerOperand(&access), {builder.getInt64(0), index}),
          commonAlignment(getLoadStoreAlignment(&access), element->getScalarSizeInBits() / 8)};
}

void narrowStore(StoreInst& store) {
  auto* edit = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<InsertElementInst, ShuffleVectorInst>(edit)) return;
  auto* load = dyn_cast<LoadInst>(edit->getOperand(0));
  if (load == nullptr || load->getPointerOperand() != store.getPointerOperand() || !load->hasOneUse()) return;
  if (load->getParent() != store.getParent() || any_of(make_range(std::next(load->getIterator()), store.getIterator()),
                                                       std::mem_fn(&Instruction::mayWriteToMemory))) {
    return;
  }

  IRBuilder<> builder(&store);
  const auto storeComponent = [&](Value* value, Value* index) {
    const auto [address, alignment] = componentOf(builder, store, index);
    builder.CreateAlignedStore(value, address, alignment, store.isVolatile());
  };
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(edit)) {
    const auto replaced = replacedComponents(*shuffle);
    if (!replaced) return;
    const int lanes = shuffle->getShuffleMask().size();
    for (const int lane : *replaced) {
      storeComponent(builder.CreateExtractElement(edit->getOperand(1), shuffle->getMaskValue(lane) - lanes),
                     builder.getInt64(lane));
    }
  } else {
    storeComponent(edit->getOperand(1), edit->getOperand(2));
  }
  store.eraseFromParent();
  if (!edit->use_empty()) return;
  edit->eraseFromParent();
  load->eraseFromParent();
}

// The components that a load's only user takes; all of them if that cannot be said.
APInt usedComponents(const LoadInst& load, unsigned lanes) {
  APInt used = APInt::getAllOnes(lanes);
  if (!load.hasOneUse()) return used;
  if (const auto* extract = dyn_cast<ExtractElementInst>(load.user_back())) {
    const auto* index = dyn_cast<ConstantInt>(extract->getIndexOperand());
    if (index != nullptr && index->getZExtValue() < lanes) return APInt::getOneBitSet(lanes, index->getZExtValue());
  } else if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(load.user_back())) {
    APInt others;
    if (shuffle->getOperand(0) == &load) {
      getShuffleDemandedElts(lanes, shuffle->getShuffleMask(), APInt::getAllOnes(shuffle->getShuffleMask().size()),
                             used, others, /*AllowUndefElts=*/true);
    }
  }
  return used;
}

void narrowLoad(LoadInst& load) {
  auto* type = cast<FixedVectorType>(load.getType());
  const APInt used = usedComponents(load, type->getNumElements());
  if (used.isAllOnes()) return;
  IRBuilder<> builder(&load);
  Value* vector = Constant::getNullValue(type);
  if (used == 0b111 && type->getNumElements() == 4) {
    // A vector of three stays one access, with the alignment that it needs.
    Value* three = builder.CreateAlignedLoad(FixedVectorType::get(type->getElementType(), 3), load.getPointerOperand(),
                                             load.getAlign(), load.isVolatile());
    vector = builder.CreateShuffleVector(three, {0, 1, 2, 0});
  } else {
    for (const unsigned lane : seq(type->getNumElements())) {
      if (!used[lane]) continue;
      const auto [address, alignment] = componentOf(builder, load, builder.getInt64(lane));
      Value* component = builder.CreateAlignedLoad(type->getElementType(), address, alignment, load.isVolatile());
      vector = builder.CreateInsertElement(vector, component, lane);
    }
  }
  load.replaceAllUsesWith(vector);
  load.eraseFromParent();
}

template <typename Access>
SmallVector<Access*> vectorAccesses(Function& function) {
  SmallVector<Access*> accesses;
  for (Instruction& instruction : instructions(function)) {
    auto* access = dyn_cast<Access>(&instruction);
    if (access == nullptr || isa<AllocaInst>(access->getPointerOperand())) continue;
    const Type* type = getLoadStoreType(access);
    if (type->isVectorTy() && type->getScalarSizeInBits() >= 8) accesses.push_back(access);
  }
  return accesses;
}

}  // namespace

void narrowVectorAccesses(Function& function) {
  for (StoreInst* store : vectorAccesses<StoreInst>(function)) narrowStore(*store);
  for (LoadInst* load : vectorAccesses<LoadInst>(function)) narrowLoad(*load);
}

}  // namespace plumbcl::compiler
