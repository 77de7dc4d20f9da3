// Marks the arithmetic on which devices differ, before lowering gives it this driver's answer.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>

#include <cmath>

#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/lower/mangling.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

// An optimiser runs arithmetic ahead of the test that guards it, so only a division in its output is sure to matter.
// Unoptimised code keeps its parameters in variables.
bool looksOptimised(const Function& function) {
  return any_of(function.args(), [](const Argument& parameter) {
    return !parameter.hasByValAttr() && !parameter.hasStructRetAttr() &&
           any_of(parameter.users(), [&](const User* user) {
             return !isa<StoreInst>(user) && !isa<CastInst>(user) && !isa<ShuffleVectorInst>(user);
           });
  });
}

class ArithmeticMarker : public InstVisitor<ArithmeticMarker> {
 public:
  explicit ArithmeticMarker(Function& function)
      : builder_(function.getContext()), is_as_written_(!looksOptimised(function)) {}

  void mark(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (is_as_written_ || instruction.isIntDivRem()) visit(instruction);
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
      markFault(builder_.CreateIsNull(right), SiteKind::DivideByZero, bits, left, right);
      if (!is_signed) continue;
      Value* negates = builder_.CreateICmpEQ(right, Constant::getAllOnesValue(right->getType()));
      if (negates == builder_.getFalse()) continue;
      Value* is_least = builder_.CreateICmpEQ(left, builder_.getInt(APInt::getSignedMinValue(bits)));
      markFault(builder_.CreateAnd(negates, is_least), SiteKind::DivideOverflow, bits, left, right);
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

  // `s.a[i]` can stay inside its object and still reach the next member. An array of one is an idiom for any length.
  void visitGetElementPtrInst(GetElementPtrInst& element) {
    const auto* array = dyn_cast<ArrayType>(element.getSourceElementType());
    const auto* member = dyn_cast<GetElementPtrInst>(element.getPointerOperand());
    if (array == nullptr || array->getNumElements() < 2 || element.getNumIndices() != 2 || member == nullptr) return;
    if (!member->getSourceElementType()->isStructTy() || member->getNumIndices() != 2) return;
    if (member->getResultElementType() != array || !member->hasOneUse()) return;
    if (none_of(element.users(), [&](const User* user) { return getLoadStorePointerOperand(user) == &element; }))
      return;
    Value* index = builder_.CreateSExt(element.getOperand(2), builder_.getInt64Ty());
    Value* length = builder_.getInt64(array->getNumElements());
    markFault(builder_.CreateICmpUGE(index, length), SiteKind::MemberIndex, 64, index, length);
  }

 private:
  static unsigned lanesOf(const Value& value) {
    const auto* vector = dyn_cast<FixedVectorType>(value.getType());
    return vector != nullptr ? vector->getNumElements() : 1;
  }

  Value* component(Value* value, unsigned lane) {
    return value->getType()->isVectorTy() ? builder_.CreateExtractElement(value, lane) : value;
  }

  void markFault(Value* condition, SiteKind kind, unsigned bits, Value* left, Value* right) {
    if (condition == builder_.getFalse()) return;
    const auto word = [&](Value* value) { return builder_.CreateSExtOrTrunc(value, builder_.getInt64Ty()); };
    callMarker(builder_, Marker::Fault, builder_.getVoidTy(),
               {condition, builder_.getInt32(static_cast<unsigned>(kind)), builder_.getInt32(bits / 8), word(left),
                word(right)});
  }

  void markOverflow(BinaryOperator& operation, Intrinsic::ID checked, SiteKind kind) {
    if (!operation.hasNoSignedWrap()) return;
    for (const unsigned lane : seq(lanesOf(operation))) {
      Value* left = component(operation.getOperand(0), lane);
      Value* right = component(operation.getOperand(1), lane);
      Value* overflows = builder_.CreateExtractValue(builder_.CreateBinaryIntrinsic(checked, left, right), 1);
      markFault(overflows, kind, left->getType()->getIntegerBitWidth(), left, right);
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
      markFault(outside, is_signed ? SiteKind::ConvertToSigned : SiteKind::ConvertToUnsigned, bits,
                builder_.CreateBitCast(value, builder_.getInt64Ty()), builder_.getInt64(0));
    }
  }

  IRBuilder<> builder_;
  bool is_as_written_;
};

}  // namespace

void markArithmetic(Function& function) {
  ArithmeticMarker marker(function);
  for (Instruction* instruction : SmallVector<Instruction*>(make_pointer_range(instructions(function)))) {
    marker.mark(*instruction);
  }
}

}  // namespace plumbcl::compiler
