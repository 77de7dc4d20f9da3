#include "compiler/simplify/respell.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/speculation.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

constexpr unsigned kHalf = 32;
constexpr unsigned kMostDepth = 6;

// The high half of a value whose low half is evidently zero, or else null. What it builds in vain is dead.
Value* highHalf(Value* value, IRBuilder<>& builder, unsigned depth = 0) {
  const APInt* number = nullptr;
  if (match(value, m_APInt(number)))
    return number->countr_zero() >= kHalf ? builder.getInt32(number->getZExtValue() >> kHalf) : nullptr;
  auto* operation = dyn_cast<BinaryOperator>(value);
  if (operation == nullptr || depth == kMostDepth) return nullptr;
  const auto high = [&](unsigned index) { return highHalf(operation->getOperand(index), builder, depth + 1); };
  const auto low = [&](unsigned index) {
    return builder.CreateTrunc(operation->getOperand(index), builder.getInt32Ty());
  };

  switch (operation->getOpcode()) {
    case Instruction::Shl: {
      if (!match(operation->getOperand(1), m_APInt(number)) || number->uge(2 * kHalf)) return nullptr;
      Value* shifted = number->uge(kHalf) ? low(0) : high(0);
      const unsigned count = number->getZExtValue() % kHalf;
      return shifted == nullptr || count == 0 ? shifted : builder.CreateShl(shifted, count);
    }
    case Instruction::Mul:
      for (const unsigned index : {0, 1}) {
        if (Value* factor = high(index)) return builder.CreateMul(low(1 - index), factor);
      }
      return nullptr;
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::Xor: {
      Value* left = high(0);
      Value* right = left != nullptr ? high(1) : nullptr;
      const bool adds = match(operation, m_AddLike(m_Value(), m_Value()));
      return right != nullptr ? builder.CreateBinOp(adds ? Instruction::Add : operation->getOpcode(), left, right)
                              : nullptr;
    }
    default: return nullptr;
  }
}

Value* lowerHighHalf(Instruction& shift, IRBuilder<>& builder) {
  Value* source = nullptr;
  const APInt* count = nullptr;
  if (!shift.getType()->isIntegerTy(2 * kHalf) || !match(&shift, m_Shr(m_Value(source), m_APInt(count))) ||
      count->ugt(kHalf))
    return nullptr;
  Value* half = highHalf(source, builder);
  if (half == nullptr) return nullptr;
  Value* whole = builder.CreateIntCast(half, shift.getType(), shift.getOpcode() == Instruction::AShr);
  return *count == kHalf ? whole : builder.CreateShl(whole, kHalf - count->getZExtValue());
}

Value* respell(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(&instruction, m_Intrinsic<Intrinsic::usub_sat>(m_Value(left), m_Value(right))) && feedsAddress(instruction))
    return builder.CreateSub(builder.CreateBinaryIntrinsic(Intrinsic::umax, left, right), right);
  if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(left))) && feedsAddress(instruction)) {
    Value* negated = builder.CreateNeg(left);
    return builder.CreateSelect(builder.CreateIsNeg(left), negated, left);
  }
  return lowerHighHalf(instruction, builder);
}

}  // namespace

void respellIndices(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Value* plain = respell(instruction)) {
      instruction.replaceAllUsesWith(plain);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace plumbcl::compiler
