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
  Value* quotient = nullptr;
  if (builder.shapes.of(right).isUniform()) {
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(real, 1), toReal(right, builder.baseOf(right)));
    Value* half = ConstantFP::get(dividend->getType(), 0.5);
    if (is_signed) half = builder.CreateCopySign(half, dividend);
    quotient = builder.CreateFMul(builder.CreateFAdd(dividend, half), builder.splat(reciprocal));
  } else {
    quotient = builder.CreateFDiv(dividend, toReal(right, builder.vectorOf(right)));
  }
  Type* type = builder.wide(division.getType());
  return is_signed || isPositive(left) ? builder.CreateFPToSI(quotient, type) : builder.CreateFPToUI(quotient, type);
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
