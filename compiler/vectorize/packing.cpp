#include "compiler/vectorize/packing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorize/memory.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "pack-vectors";
constexpr StringLiteral kPacked = "plumb.packed";

// A scalar for each component of a vector.
using Tuple = SmallVector<Value*, 4>;

bool hasAllLanes(const Instruction& instruction, const Schedule& schedule) {
  unsigned index = schedule.indexOf(instruction.getParent());
  while (schedule.steps()[index].mask_source != index) index = schedule.steps()[index].mask_source;
  return index == 0;
}

bool fillsItsSpan(Instruction& access, const Shapes& shapes) {
  if (!isPlainAccess(access) || !getLoadStoreType(&access)->isVectorTy()) return false;
  const int64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  return shapes.of(getLoadStorePointerOperand(&access)).stride == bytes && hasAllLanes(access, shapes.schedule());
}

bool treatsLanesAlike(const Instruction& instruction, const Schedule& schedule) {
  if (!instruction.getType()->isIntegerTy() && !instruction.getType()->isFloatingPointTy()) return false;
  if (isa<PHINode>(instruction)) return !schedule.stepOf(instruction.getParent()).blends;
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) return isTriviallyVectorizable(call->getIntrinsicID());
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(instruction);
}

// Stores, and all that their values are computed from, back to loads and uniform values.
class Web {
 public:
  explicit Web(const Shapes& shapes) : shapes_(shapes) {}

  bool add(StoreInst& store) {
    accesses_.insert(&store);
    Value* vector = store.getValueOperand();
    if (isa<LoadInst>(vector)) return addLoad(vector);
    Tuple components(cast<FixedVectorType>(vector->getType())->getNumElements());
    Value* scalar = nullptr;
    uint64_t index = 0;
    for (Value* rest = nullptr; match(vector, m_InsertElt(m_Value(rest), m_Value(scalar), m_ConstantInt(index)));
         vector = rest) {
      if (index >= components.size() || components[index] != nullptr || !vector->hasOneUse()) return false;
      components[index] = scalar;
      members_[vector] = {};
    }
    if (is_contained(components, nullptr)) return false;
    for (pending_ = {components}; !pending_.empty();) {
      if (!addTuple(pending_.pop_back_val())) return false;
    }
    return true;
  }

  bool isClosed() const {
    const auto isInside = [&](User* user) {
      return members_.contains(user) || accesses_.contains(cast<Instruction>(user));
    };
    return all_of(members_.keys(), [&](Value* member) { return all_of(member->users(), isInside); });
  }

  ArrayRef<Instruction*> accesses() const { return accesses_.getArrayRef(); }

 private:
  bool addLoad(Value* value) {
    auto* load = dyn_cast<LoadInst>(value);
    if (load == nullptr || !fillsItsSpan(*load, shapes_)) return false;
    accesses_.insert(load);
    members_[load] = {};
    return true;
  }

  bool addTuple(const Tuple& tuple) {
    if (all_equal(tuple)) return shapes_.of(tuple.front()).isUniform();
    if (const auto known = members_.find(tuple.front()); known != members_.end()) return known->second == tuple;
    auto* first = dyn_cast<Instruction>(tuple.front());
    for (Value* value : tuple) {
      auto* own = dyn_cast<Instruction>(value);
      const bool is_alike = own != nullptr && own->isSameOperationAs(first) && own->getParent() == first->getParent();
      if (!is_alike || !shapes_.of(own).isVarying() || !members_.try_emplace(own, tuple).second) return false;
    }
    if (isa<ExtractElementInst>(first)) return takesApart(tuple) && addLoad(first->getOperand(0));
    if (!treatsLanesAlike(*first, shapes_.schedule()) || !hasAllLanes(*first, shapes_.schedule())) return false;
    for (const Use& operand : first->operands()) {
      pending_.push_back(map_to_vector<4>(tuple, [&](Value* value) {
        auto* phi = dyn_cast<PHINode>(value);
        return phi != nullptr ? phi->getIncomingValueForBlock(cast<PHINode>(first)->getIncomingBlock(operand))
                              : cast<User>(value)->getOperand(operand.getOperandNo());
      }));
    }
    return true;
  }

  // Whether these are all the components of one vector, in order.
  static bool takesApart(const Tuple& tuple) {
    Value* vector = cast<User>(tuple.front())->getOperand(0);
    return cast<FixedVectorType>(vector->getType())->getNumElements() == tuple.size() &&
           all_of(enumerate(tuple), [&](const auto& part) {
             return match(part.value(), m_ExtractElt(m_Specific(vector), m_SpecificInt(part.index())));
           });
  }

  const Shapes& shapes_;
  // With the tuple that each scalar is part of.
  DenseMap<Value*, Tuple> members_;
  SetVector<Instruction*> accesses_;
  SmallVector<Tuple> pending_;
};

}  // namespace

void markPackedAccesses(const Shapes& shapes, Remarks& remarks) {
  Function& function = *shapes.schedule().steps().front().block->getParent();
  unmarkPackedAccesses(function);
  if (!remarks.enabled(kPass)) return;
  Web web(shapes);
  for (Instruction& store : instructions(function)) {
    if (isa<StoreInst>(store) && fillsItsSpan(store, shapes) && !web.add(cast<StoreInst>(store))) return;
  }
  if (!web.isClosed()) return;
  for (Instruction* access : web.accesses()) {
    access->setMetadata(kPacked, MDNode::get(function.getContext(), {}));
    if (isa<StoreInst>(access)) remarks.applied(kPass, access, "these vectors stay as they lie in memory");
  }
}

void unmarkPackedAccesses(Function& function) {
  const unsigned packed = function.getContext().getMDKindID(kPacked);
  for (Instruction& instruction : instructions(function)) instruction.setMetadata(packed, nullptr);
}

bool isPacked(const Instruction& access) { return access.hasMetadata(kPacked); }

}  // namespace plumbcl::compiler
