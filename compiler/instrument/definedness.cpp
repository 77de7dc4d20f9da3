#include "compiler/instrument/definedness.h"

#include <llvm/IR/InstVisitor.h>

#include "compiler/lower/mangling.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

unsigned membersOf(const Type* type) {
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

// All of `type` where the condition holds. A vector of conditions applies lane by lane.
Value* spread(IRBuilderBase& builder, Value* condition, Type* type) {
  if (type->isAggregateType()) {
    Value* all = Constant::getNullValue(type);
    for (const unsigned index : seq(membersOf(type))) {
      all = builder.CreateInsertValue(all, spread(builder, condition, ExtractValueInst::getIndexedType(type, index)),
                                      index);
    }
    return all;
  }
  if (type->isVectorTy() && !condition->getType()->isVectorTy()) {
    condition = builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(), condition);
  }
  return builder.CreateSExt(condition, type);
}

bool haveSameLanes(const Type* a, const Type* b) {
  return a->isVectorTy() && b->isVectorTy() &&
         cast<VectorType>(a)->getElementCount() == cast<VectorType>(b)->getElementCount();
}

}  // namespace

Type* poisonType(Type* type) {
  if (auto* record = dyn_cast<StructType>(type)) {
    return StructType::get(type->getContext(), map_to_vector(record->elements(), poisonType), record->isPacked());
  }
  if (type->isArrayTy()) return ArrayType::get(poisonType(type->getArrayElementType()), type->getArrayNumElements());
  const unsigned bits = type->isPtrOrPtrVectorTy() ? 64 : std::max(type->getScalarSizeInBits(), 1U);
  return type->getWithNewType(IntegerType::get(type->getContext(), bits));
}

Shadow cleanShadow(Type* type) {
  return {Constant::getNullValue(poisonType(type)), ConstantInt::get(Type::getInt64Ty(type->getContext()), 0)};
}

Shadow wholeShadow(IRBuilderBase& builder, Type* type, Value* origin) {
  return {spread(builder, builder.CreateIsNotNull(origin), poisonType(type)), origin};
}

Value* hasPoison(IRBuilderBase& builder, Value* poison) {
  Type* type = poison->getType();
  if (auto* known = dyn_cast<Constant>(poison)) return builder.getInt1(!known->isNullValue());
  if (type->isVectorTy()) return builder.CreateOrReduce(builder.CreateIsNotNull(poison));
  if (!type->isAggregateType()) return builder.CreateIsNotNull(poison);
  Value* any = builder.getFalse();
  for (const unsigned index : seq(membersOf(type))) {
    any = builder.CreateOr(hasPoison(builder, builder.CreateExtractValue(poison, index)), any);
  }
  return any;
}

// Each rule gives an instruction's poison.
class Definedness::Rules : public InstVisitor<Rules, Value*> {
 public:
  Rules(const Definedness& known, Instruction& instruction)
      : known_(known), instruction_(instruction), type_(poisonType(instruction.getType())), builder_(&instruction) {
    for (Value* operand : instruction.operand_values()) {
      const Shadow shadow = known.of(operand);
      if (shadow.isClean()) continue;
      origin_ =
          origin_ == nullptr ? shadow.origin : builder_.CreateBinaryIntrinsic(Intrinsic::umax, origin_, shadow.origin);
    }
  }

  Shadow apply() {
    if (origin_ == nullptr) return cleanShadow(instruction_.getType());
    Value* result = visit(instruction_);
    if (may_heal_) origin_ = builder_.CreateSelect(hasPoison(builder_, result), origin_, builder_.getInt64(0));
    return {result, origin_};
  }

  // Any poison in a lane of an operand takes that lane of the result.
  Value* visitInstruction(Instruction& instruction) { return smear(instruction.operands(), /*by_lane=*/true); }

  Value* visitBinaryOperator(BinaryOperator& operation) {
    if (operation.isIntDivRem()) return visitInstruction(operation);
    if (operation.isShift()) {
      may_heal_ = true;
      // Unlike the value, the poison of a shift that is too long may be looked at.
      Value* moved =
          builder_.CreateFreeze(builder_.CreateBinOp(operation.getOpcode(), poison(0), operation.getOperand(1)));
      return builder_.CreateOr(moved, smear(operation.getOperandUse(1), true));
    }
    return builder_.CreateOr(poison(0), poison(1));
  }

  Value* visitAnd(BinaryOperator&) { return mask(bits(0), bits(1)); }
  Value* visitOr(BinaryOperator&) { return mask(builder_.CreateNot(bits(0)), builder_.CreateNot(bits(1))); }

  // A product with a defined zero is defined, and one with a power of two is a shift.
  Value* visitMul(BinaryOperator&) {
    may_heal_ = true;
    const auto through = [&](unsigned own, unsigned other) {
      Value* factor = builder_.CreateOr(bits(other), poison(other));
      return builder_.CreateMul(poison(own), builder_.CreateAnd(factor, builder_.CreateNeg(factor)));
    };
    return builder_.CreateOr(through(0, 1), through(1, 0));
  }

  // One defined bit that differs settles an equality.
  Value* visitICmpInst(ICmpInst& comparison) {
    Value* either = builder_.CreateOr(poison(0), poison(1));
    Value* unsure = builder_.CreateIsNotNull(either);
    if (!comparison.isEquality()) return unsure;
    may_heal_ = true;
    Value* differing = builder_.CreateAnd(builder_.CreateXor(bits(0), bits(1)), builder_.CreateNot(either));
    return builder_.CreateAnd(unsure, builder_.CreateIsNull(differing));
  }

  Value* visitSelectInst(SelectInst& choice) {
    may_heal_ = true;
    Value* chosen = builder_.CreateSelect(choice.getCondition(), poison(1), poison(2));
    if (choice.getType()->isAggregateType())
      return builder_.CreateSelect(poison(0), spread(builder_, builder_.getTrue(), type_), chosen);
    if (known_.of(choice.getCondition()).isClean()) return chosen;
    Value* either = builder_.CreateOr({builder_.CreateXor(bits(1), bits(2)), poison(1), poison(2)});
    // Whether the choice happens to matter is no reason to keep quiet about it, except for `&&` and `||`.
    if (type_->getScalarSizeInBits() > 1) either = Constant::getAllOnesValue(type_);
    return builder_.CreateSelect(poison(0), either, chosen);
  }

  Value* visitCastInst(CastInst& conversion) {
    may_heal_ = isa<TruncInst, PtrToIntInst>(conversion);
    if (isa<BitCastInst>(conversion)) return builder_.CreateBitCast(poison(0), type_);
    if (conversion.getSrcTy()->isFPOrFPVectorTy() || conversion.getDestTy()->isFPOrFPVectorTy()) {
      return visitInstruction(conversion);
    }
    return builder_.CreateIntCast(poison(0), type_, isa<SExtInst>(conversion));
  }

  Value* visitFreezeInst(FreezeInst&) { return poison(0); }
  Value* visitUnaryOperator(UnaryOperator&) { return poison(0); }

  Value* visitExtractElementInst(ExtractElementInst& extract) {
    may_heal_ = true;
    return builder_.CreateOr(builder_.CreateExtractElement(poison(0), extract.getIndexOperand()),
                             smear(extract.getOperandUse(1), false));
  }

  Value* visitInsertElementInst(InsertElementInst& insert) {
    may_heal_ = true;
    return builder_.CreateOr(builder_.CreateInsertElement(poison(0), poison(1), insert.getOperand(2)),
                             smear(insert.getOperandUse(2), false));
  }

  // A lane that the mask leaves out is nothing of the user's.
  Value* visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    may_heal_ = true;
    const auto kept = map_to_vector(shuffle.getShuffleMask(), [&](int lane) {
      return ConstantInt::getSigned(type_->getScalarType(), lane < 0 ? 0 : -1);
    });
    const auto lanes = map_to_vector(shuffle.getShuffleMask(), [](int lane) { return std::max(lane, 0); });
    return builder_.CreateAnd(builder_.CreateShuffleVector(poison(0), poison(1), lanes), ConstantVector::get(kept));
  }

  Value* visitExtractValueInst(ExtractValueInst& extract) {
    may_heal_ = true;
    return builder_.CreateExtractValue(poison(0), extract.getIndices());
  }

  Value* visitInsertValueInst(InsertValueInst& insert) {
    may_heal_ = true;
    return builder_.CreateInsertValue(poison(0), poison(1), insert.getIndices());
  }

  Value* visitCallInst(CallInst& call) {
    if (calledPrimitive(call) == Primitive::SubGroupShuffle) return shuffleAcrossLanes(call);
    if (calledPrimitive(call) == Primitive::SubGroupBallot) return voteAcrossLanes();
    const Function* callee = call.getCalledFunction();
    return smear(call.args(), callee != nullptr && !unmangledName(callee->getName()).ends_with("normalize"));
  }

 private:
  Value* poison(unsigned operand) const { return known_.of(instruction_.getOperand(operand)).poison; }

  Value* bits(unsigned operand) {
    Value* value = instruction_.getOperand(operand);
    // Lanes that the code does not use may be LLVM's poison.
    return builder_.CreateFreeze(builder_.CreateBitOrPointerCast(value, poisonType(value->getType())));
  }

  // `left` and `right` have a bit set where that operand lets the other's through.
  Value* mask(Value* left, Value* right) {
    may_heal_ = true;
    return builder_.CreateOr(builder_.CreateAnd(poison(0), builder_.CreateOr(right, poison(1))),
                             builder_.CreateAnd(poison(1), left));
  }

  Value* smear(ArrayRef<Use> operands, bool by_lane) {
    Value* whole = builder_.getFalse();
    Value* lanes = nullptr;
    for (Value* operand : operands) {
      const Shadow shadow = known_.of(operand);
      if (shadow.isClean()) continue;
      if (by_lane && haveSameLanes(operand->getType(), type_)) {
        Value* each = builder_.CreateIsNotNull(shadow.poison);
        lanes = lanes == nullptr ? each : builder_.CreateOr(lanes, each);
      } else {
        whole = builder_.CreateOr(whole, hasPoison(builder_, shadow.poison));
      }
    }
    Value* result = spread(builder_, whole, type_);
    return lanes == nullptr ? result : builder_.CreateOr(result, spread(builder_, lanes, type_));
  }

  Value* smear(iterator_range<Use*> operands, bool by_lane) {
    return smear(ArrayRef<Use>(operands.begin(), operands.end()), by_lane);
  }

  // The origin's object goes along with the poison.
  Value* shuffleAcrossLanes(CallInst& call) {
    may_heal_ = true;
    const auto fetch = [&](Value* value) {
      return callPrimitive(builder_, Primitive::SubGroupShuffle, {value, call.getArgOperand(1)});
    };
    Value* object = fetch(builder_.CreateTrunc(known_.of(call.getArgOperand(0)).origin, builder_.getInt32Ty()));
    origin_ = builder_.CreateBinaryIntrinsic(Intrinsic::umax, builder_.CreateZExt(object, builder_.getInt64Ty()),
                                             known_.of(call.getArgOperand(1)).origin);
    return builder_.CreateOr(fetch(poison(0)), smear(call.getOperandUse(1), false));
  }

  Value* voteAcrossLanes() {
    may_heal_ = true;
    Value* lanes = callPrimitive(builder_, Primitive::SubGroupBallot, poison(0));
    Value* first = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder_.getFalse());
    Value* object = callPrimitive(builder_, Primitive::SubGroupShuffle,
                                  {builder_.CreateTrunc(origin_, builder_.getInt32Ty()), first});
    origin_ = builder_.CreateZExt(object, builder_.getInt64Ty());
    return lanes;
  }

  const Definedness& known_;
  Instruction& instruction_;
  Type* type_;
  IRBuilder<> builder_;
  Value* origin_ = nullptr;
  // The result may be defined although an operand is not.
  bool may_heal_ = false;
};

Definedness::Definedness(ArrayRef<Instruction*> code, function_ref<bool(Instruction&)> is_source) {
  SmallVector<const Value*> pending;
  copy_if(code, std::back_inserter(pending), [&](Instruction* instruction) { return is_source(*instruction); });
  while (!pending.empty()) {
    const Value* value = pending.pop_back_val();
    if (!value->getType()->isVoidTy() && suspects_.insert(value).second) append_range(pending, value->users());
  }
}

Shadow Definedness::of(Value* value) const {
  const auto known = shadows_.find(value);
  return known != shadows_.end() ? known->second : cleanShadow(value->getType());
}

void Definedness::propagate(Instruction& instruction) {
  if (!suspects_.contains(&instruction)) return;
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    IRBuilder<> builder(phi);
    set(*phi, {builder.CreatePHI(poisonType(phi->getType()), 2), builder.CreatePHI(builder.getInt64Ty(), 2)});
    phis_.push_back(phi);
  } else {
    set(instruction, Rules(*this, instruction).apply());
  }
}

void Definedness::finishPhis() {
  for (PHINode* phi : phis_) {
    const Shadow own = of(phi);
    for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks())) {
      cast<PHINode>(own.poison)->addIncoming(of(incoming).poison, from);
      cast<PHINode>(own.origin)->addIncoming(of(incoming).origin, from);
    }
  }
}

}  // namespace plumbcl::compiler
