#include "compiler/vectorize/division.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// A quotient that is not whole is at least 1/divisor from the next whole number, and a real with bits to spare
// errs by far less. With a shared divisor, half a unit moves exact multiples clear of the reciprocal's error too.
Value* quotientThroughReals(LaneBuilder& builder, BinaryOperator& division, bool is_signed) {
  const bool is_short = division.getType()->getIntegerBitWidth() <= 16;
  Type* real = is_short ? builder.getFloatTy() : builder.getDoubleTy();
  const auto isPositive = [&](const Value* value) { return isKnownNonNegative(value, division.getDataLayout()); };
  const auto toReal = [&](Value* scalar, Value* value) {
    Type* type = value->getType()->getWithNewType(real);
    return is_signed || isPositive(scalar) ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  };
  Value* left = division.getOperand(0);
  Value* right = division.getOperand(1);
  Value* dividend = toReal(left, builder.vectorOf(left));
  Value* half = ConstantFP::get(dividend->getType(), 0.5);
  const bool may_be_huge = !is_signed && !is_short && !isPositive(left);
  if (may_be_huge || builder.shapes.of(right).isUniform())
    dividend = builder.CreateFAdd(dividend, is_signed ? builder.CreateCopySign(half, dividend) : half);
  Value* quotient = nullptr;
  if (builder.shapes.of(right).isUniform()) {
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(real, 1), toReal(right, builder.baseOf(right)));
    quotient = builder.CreateFMul(dividend, builder.splat(reciprocal));
  } else {
    quotient = builder.CreateFDiv(dividend, toReal(right, builder.vectorOf(right)));
  }
  Type* type = builder.wide(division.getType());
  if (!may_be_huge)
    return builder.CreateTrunc(builder.CreateFPToSI(quotient, builder.wide(builder.getInt32Ty())), type);
  // There is no quick conversion to unsigned, but adding 1.5 * 2^52 leaves the nearest whole number in the low bits.
  Value* whole = builder.CreateFAdd(builder.CreateFSub(quotient, half), ConstantFP::get(half->getType(), 0x1.8p52));
  return builder.CreateTrunc(builder.CreateBitCast(whole, builder.wide(builder.getInt64Ty())), type);
}

}  // namespace

Value* widenDivision(LaneBuilder& builder, BinaryOperator& division) {
  const Instruction::BinaryOps opcode = division.getOpcode();
  Value* dividend = builder.vectorOf(division.getOperand(0));
  Value* divisor = builder.vectorOf(division.getOperand(1));
  if (isSafeToSpeculativelyExecute(&division) && isa<Constant>(divisor))
    return builder.CreateBinOp(opcode, dividend, divisor);
  if (division.getType()->getIntegerBitWidth() > 32) return builder.replicate(division).front();
  Value* quotient = quotientThroughReals(builder, division, opcode == Instruction::SDiv || opcode == Instruction::SRem);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

}  // namespace plumbcl::compiler
