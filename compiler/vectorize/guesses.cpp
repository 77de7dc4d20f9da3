#include "compiler/vectorize/guesses.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/speculation.h"
#include "compiler/vectorize/widen.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

class GuessEmitter {
 public:
  GuessEmitter(LaneBuilder& builder, Instruction& instruction)
      : builder_(builder),
        instruction_(instruction),
        index_(guessedOperand(instruction, builder.shapes)),
        affine_(instruction.getOperand(index_)),
        stride_(*builder.shapes.of(affine_).stride),
        span_(ConstantInt::get(affine_->getType(), std::abs(stride_) * (builder.width - 1))) {}

  Guess emit() {
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction_)) {
      return compare(index_ == 0 ? comparison->getPredicate() : comparison->getSwappedPredicate());
    }
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction_)) return keepAffine(extreme->getPredicate());
    if (auto* extension = dyn_cast<CastInst>(&instruction_)) {
      Value* base = builder_.CreateCast(extension->getOpcode(), builder_.baseOf(affine_), extension->getType());
      return {doesNotWrap(affine_, isa<SExtInst>(extension)), shaped(base)};
    }
    return instruction_.isIntDivRem() ? divide() : keepBits();
  }

 private:
  Value* other() const { return builder_.baseOf(instruction_.getOperand(1 - index_)); }
  Value* lowest(Value* value) {
    return stride_ > 0 ? builder_.baseOf(value) : builder_.CreateSub(builder_.baseOf(value), span_);
  }
  Value* highest(Value* value) { return builder_.CreateAdd(lowest(value), span_); }
  Value* number(uint64_t value) const { return ConstantInt::get(affine_->getType(), value); }

  Value* doesNotWrap(Value* value, bool is_signed) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    Value* most = builder_.getInt(is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits));
    return builder_.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest(value),
                               builder_.CreateSub(most, span_));
  }

  Lanes shaped(Value* base) const {
    const bool is_uniform = builder_.shapes.of(&instruction_).isUniform();
    return {.base = base, .stride = is_uniform ? nullptr : ConstantInt::getSigned(base->getType(), stride_)};
  }

  Guess compare(CmpInst::Predicate predicate) {
    const Lanes answer{.base = builder_.CreateICmp(predicate, builder_.baseOf(affine_), other())};
    const bool is_signed = CmpInst::isSigned(predicate);
    if (Value* right = instruction_.getOperand(1 - index_); builder_.shapes.of(right).isAffine()) {
      return {builder_.CreateAnd(doesNotWrap(affine_, is_signed), doesNotWrap(right, is_signed)), answer};
    }
    Value* distance = builder_.CreateSub(other(), lowest(affine_));
    if (CmpInst::isEquality(predicate)) return {builder_.CreateICmpUGT(distance, span_), answer};
    // The answer changes just below the bound for < and >=, and just above it for the others.
    if (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)) distance = builder_.CreateSub(distance, number(1));
    return {builder_.CreateAnd(builder_.CreateICmpUGE(distance, span_), doesNotWrap(affine_, is_signed)), answer};
  }

  // A minimum or maximum in which the affine operand wins throughout.
  Guess keepAffine(CmpInst::Predicate wins) {
    Value* nearest = ICmpInst::isLT(wins) ? highest(affine_) : lowest(affine_);
    Value* always = builder_.CreateICmp(CmpInst::getNonStrictPredicate(wins), nearest, other());
    return {builder_.CreateAnd(always, doesNotWrap(affine_, CmpInst::isSigned(wins))), builder_.lanesOf(affine_)};
  }

  // Every lane has the same quotient. Only positive operands pass, so one unsigned division serves both kinds.
  Guess divide() {
    Value* quotient = builder_.CreateUDiv(lowest(affine_), other());
    Value* multiple = builder_.CreateMul(quotient, other());
    Value* same = builder_.CreateICmpULT(builder_.CreateSub(highest(affine_), multiple), other());
    Value* signs = builder_.CreateOr({lowest(affine_), highest(affine_), other()});
    const bool wants_quotient = builder_.shapes.of(&instruction_).isUniform();
    return {builder_.CreateAnd(same, builder_.CreateIsNotNeg(signs)),
            shaped(wants_quotient ? quotient : builder_.CreateSub(builder_.baseOf(affine_), multiple))};
  }

  // The lanes differ only in their low bits, which the operation must keep whole or discard whole.
  Guess keepBits() {
    const auto opcode = cast<BinaryOperator>(instruction_).getOpcode();
    Lanes lanes = shaped(builder_.CreateBinOp(opcode, builder_.baseOf(affine_), other()));
    Value* differing = builder_.CreateXor(lowest(affine_), highest(affine_));
    if (instruction_.isShift()) return {builder_.CreateIsNull(builder_.CreateLShr(differing, other())), lanes};

    // A set of bits lies wholly below the lowest bit of `bits` when it is at most this.
    const auto below = [&](Value* bits) {
      return builder_.CreateICmpULE(differing,
                                    builder_.CreateAnd(builder_.CreateNot(bits), builder_.CreateSub(bits, number(1))));
    };
    const Shape shape = builder_.shapes.of(&instruction_);
    if (opcode != Instruction::And || shape.isUniform()) return {below(other()), lanes};
    Value* kept = below(builder_.CreateNot(other()));
    if (shape.hasConstantStride()) return {kept, lanes};
    lanes.stride = builder_.CreateSelect(kept, lanes.stride, number(0));
    return {builder_.CreateOr(kept, below(other())), lanes};
  }

  LaneBuilder& builder_;
  Instruction& instruction_;
  unsigned index_;
  Value* affine_;
  int64_t stride_;
  // From the lowest lane's value to the highest's.
  Value* span_;
};

Guess checkAgreement(LaneBuilder& builder, Instruction& instruction) {
  Value* values = builder.CreateFreeze(widenAsVarying(builder, instruction).front());
  if (values->getType()->isIntOrIntVectorTy(1)) {
    Value* some_hold = builder.any(builder.whereActive(values));
    return {builder.CreateXor(some_hold, builder.any(builder.whereActive(builder.CreateNot(values)))),
            {.base = some_hold}};
  }
  Value* first = builder.CreateExtractElement(values, builder.firstActive());
  Value* strays = builder.whereActive(builder.CreateICmpNE(values, builder.splat(first)));
  return {builder.CreateNot(builder.any(strays)), {.base = first}};
}

Guess checkChoice(LaneBuilder& builder, SelectInst& choice) {
  const bool takes_first = likelyChoice(choice, builder.shapes) == choice.getTrueValue();
  Value* condition = builder.baseOf(choice.getCondition());
  return {takes_first ? condition : builder.CreateNot(condition),
          builder.lanesOf(takes_first ? choice.getTrueValue() : choice.getFalseValue())};
}

}  // namespace

Guess widenGuess(LaneBuilder& builder, Instruction& instruction) {
  if (guessesAgreement(instruction, builder.shapes)) return checkAgreement(builder, instruction);
  if (auto* choice = dyn_cast<SelectInst>(&instruction)) return checkChoice(builder, *choice);
  return GuessEmitter(builder, instruction).emit();
}

}  // namespace plumbcl::compiler
