// Marks the arithmetic on which devices differ, before lowering gives it this driver's answer.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>

#include <cmath>

#include "compiler/instrument/passes.h"
#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

class ArithmeticMarker : public InstVisitor<ArithmeticMarker> {
 public:
  explicit ArithmeticMarker(LLVMContext& context) : builder_(context) {}

  void mark(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    visit(instruction);
  }

  void visitAdd(BinaryOperator& sum) { markOverflow(sum, Intrinsic::sadd_with_overflow, SiteKind::Add); }
  void visitSub(BinaryOperator& rest) { markOverflow(rest, Intrinsic::ssub_with_overflow, SiteKind::Subtract); }
  void visitMul(BinaryOperator& product) { markOverflow(product, Intrinsic::smul_with_overflow, SiteKind::Multiply); }

  void visitBinaryOperator(BinaryOperator& division) {
    if (!division.isIntDivRem()) return;
    const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
    const unsigned bits = division.getType()->getScalarSizeInBits();
    for (const unsigned lane : seq(lanesOf(division))) {
      Value* left = component(division.getOperand(0), lane);
      Value* right = component(division.getOperand(1), lane);
      markFault(builder_, builder_.CreateIsNull(right), SiteKind::DivideByZero, left, right, bits);
      if (!is_signed) continue;
      Value* negates = builder_.CreateICmpEQ(right, Constant::getAllOnesValue(right->getType()));
      if (negates == builder_.getFalse()) continue;
      Value* is_least = builder_.CreateICmpEQ(left, builder_.getInt(APInt::getSignedMinValue(bits)));
      markFault(builder_, builder_.CreateAnd(negates, is_least), SiteKind::DivideOverflow, left, right, bits);
    }
  }

  void visitFPToSIInst(CastInst& conversion) { markConversion(conversion, true); }
  void visitFPToUIInst(CastInst& conversion) { markConversion(conversion, false); }

  void visitCallInst(CallInst& call) {
    // Clang's casts are these, since nothing may fold them to poison.
    if (call.getIntrinsicID() == Intrinsic::fptosi_sat) return markConversion(call, true);
    if (call.getIntrinsicID() == Intrinsic::fptoui_sat) return markConversion(call, false);
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() || call.arg_size() != 1) return;
    StringRef name = unmangledName(callee->getName());
    if (!name.consume_front("convert_") || name.contains("_sat") || !call.getType()->isIntOrIntVectorTy()) return;
    if (!call.getArgOperand(0)->getType()->isFPOrFPVectorTy()) return;
    markConversion(call, !name.starts_with("u"),
                   name.ends_with("_rte")   ? Intrinsic::roundeven
                   : name.ends_with("_rtp") ? Intrinsic::ceil
                   : name.ends_with("_rtn") ? Intrinsic::floor
                                            : Intrinsic::not_intrinsic);
  }

  void visitExtractElementInst(ExtractElementInst& read) {
    markComponent(read, read.getIndexOperand(), Constant::getNullValue(read.getType()));
  }
  void visitInsertElementInst(InsertElementInst& write) {
    markComponent(write, write.getOperand(2), write.getOperand(0));
  }

 private:
  static unsigned lanesOf(const Value& value) {
    const auto* vector = dyn_cast<FixedVectorType>(value.getType());
    return vector != nullptr ? vector->getNumElements() : 1;
  }

  Value* component(Value* value, unsigned lane) {
    return value->getType()->isVectorTy() ? builder_.CreateExtractElement(value, lane) : value;
  }

  void markComponent(Instruction& access, Value* index, Value* if_refused) {
    Value* lanes = ConstantInt::get(index->getType(), lanesOf(*access.getOperand(0)));
    Value* is_outside = builder_.CreateICmpUGE(index, lanes);
    if (is_outside == builder_.getFalse()) return;
    markFault(builder_, is_outside, SiteKind::Component, index, lanes);
    replaceInstruction(access, builder_.CreateSelect(is_outside, if_refused, builder_.Insert(access.clone())));
  }

  void markOverflow(BinaryOperator& operation, Intrinsic::ID checked, SiteKind kind) {
    if (!operation.hasNoSignedWrap()) return;
    for (const unsigned lane : seq(lanesOf(operation))) {
      Value* left = component(operation.getOperand(0), lane);
      Value* right = component(operation.getOperand(1), lane);
      Value* overflows = builder_.CreateExtractValue(builder_.CreateBinaryIntrinsic(checked, left, right), 1);
      markFault(builder_, overflows, kind, left, right, left->getType()->getIntegerBitWidth());
    }
  }

  void markConversion(Instruction& conversion, bool is_signed, Intrinsic::ID rounding = Intrinsic::not_intrinsic) {
    const int bits = conversion.getType()->getScalarSizeInBits();
    const double limit = std::ldexp(1.0, bits - (is_signed ? 1 : 0));
    const double lowest = is_signed ? -limit : 0;
    // The greatest double that truncates to less than `lowest`.
    const double below = std::min(lowest - 1, std::nextafter(lowest, -INFINITY));
    Type* type = builder_.getDoubleTy();
    for (const unsigned lane : seq(lanesOf(conversion))) {
      Value* value = builder_.CreateFPExt(component(conversion.getOperand(0), lane), type);
      Value* rounded = rounding == Intrinsic::not_intrinsic ? value : builder_.CreateUnaryIntrinsic(rounding, value);
      Value* outside = builder_.CreateOr(builder_.CreateFCmpULE(rounded, ConstantFP::get(type, below)),
                                         builder_.CreateFCmpUGE(rounded, ConstantFP::get(type, limit)));
      markFault(builder_, outside, is_signed ? SiteKind::ConvertToSigned : SiteKind::ConvertToUnsigned,
                builder_.CreateBitCast(value, builder_.getInt64Ty()), builder_.getInt64(0), bits);
    }
  }

  IRBuilder<> builder_;
};

}  // namespace

void markArithmetic(Function& function, bool is_as_written) {
  ArithmeticMarker marker(function.getContext());
  for (Instruction* instruction : SmallVector<Instruction*>(make_pointer_range(instructions(function)))) {
    // An optimiser runs arithmetic ahead of the test that guards it, so only a division in its output is sure to
    // matter.
    if (is_as_written || instruction->isIntDivRem()) marker.mark(*instruction);
  }
}

}  // namespace plumbcl::compiler
