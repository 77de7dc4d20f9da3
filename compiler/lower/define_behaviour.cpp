// Code written for GPUs divides by zero in lanes whose result is unused, overflows, and converts huge floats. There it
// gets some value; in LLVM it is undefined, and each optimisation could give another answer or a trap. This pass picks
// the answer, before any of them runs. docs/language.md lists the choices.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>

#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The divisor is made safe without looking at the dividend, so that one that all work-items share stays shared.
void guardDivision(BinaryOperator& division) {
  Value* divisor = division.getOperand(1);
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  const APInt* known = nullptr;
  if (match(divisor, PatternMatch::m_APInt(known)) && !known->isZero() && !(is_signed && known->isAllOnes())) return;

  IRBuilder<> builder(&division);
  Constant* one = ConstantInt::get(divisor->getType(), 1);
  Value* traps =
      is_signed ? builder.CreateICmpULE(builder.CreateAdd(divisor, one), one) : builder.CreateIsNull(divisor);
  Value* result =
      builder.CreateBinOp(division.getOpcode(), division.getOperand(0), builder.CreateSelect(traps, one, divisor));
  if (division.getOpcode() == Instruction::SDiv) {
    Value* negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(divisor->getType()));
    result = builder.CreateSelect(negates, builder.CreateNeg(division.getOperand(0)), result);
  }
  replaceInstruction(division, result);
}

// Comparisons and selects, which x86 has as min and max; llvm.fptosi.sat would be split into lanes.
void saturate(Instruction& conversion, Instruction::CastOps opcode) {
  IRBuilder<> builder(&conversion);
  const bool is_signed = opcode == Instruction::FPToSI;
  Type* to = conversion.getType();
  Value* value = conversion.getOperand(0);
  if (value->getType()->getScalarType()->isHalfTy()) {
    value = builder.CreateFPExt(value, to->getWithNewType(builder.getFloatTy()));
  }
  Type* from = value->getType();
  const int bits = to->getScalarSizeInBits();
  const int magnitude_bits = bits - (is_signed ? 1 : 0);
  const double limit = std::ldexp(1.0, magnitude_bits);

  Constant* lowest = ConstantFP::get(from, is_signed ? -limit : 0);
  Value* clamped = builder.CreateSelect(builder.CreateFCmpOGT(value, lowest), value, lowest);
  Value* result = nullptr;
  if (magnitude_bits <= from->getScalarType()->getFPMantissaWidth()) {
    Constant* highest = ConstantFP::get(from, limit - 1);
    clamped = builder.CreateSelect(builder.CreateFCmpOLT(clamped, highest), clamped, highest);
    result = builder.CreateCast(opcode, clamped, to);
  } else {
    result = builder.CreateSelect(builder.CreateFCmpOGE(value, ConstantFP::get(from, limit)),
                                  ConstantInt::get(to, APInt::getLowBitsSet(bits, magnitude_bits)),
                                  builder.CreateCast(opcode, clamped, to));
  }
  // A NaN has become `lowest`.
  if (is_signed) result = builder.CreateSelect(builder.CreateFCmpORD(value, value), result, Constant::getNullValue(to));
  replaceInstruction(conversion, result);
}

void confineIndex(Instruction& access, unsigned operand) {
  const unsigned last = cast<FixedVectorType>(access.getOperand(0)->getType())->getNumElements() - 1;
  Value* index = access.getOperand(operand);
  IRBuilder<> builder(&access);
  Constant* limit = ConstantInt::get(index->getType(), last);
  access.setOperand(operand, isMask_32(last) ? builder.CreateAnd(index, limit)
                                             : builder.CreateSelect(builder.CreateICmpULT(index, limit), index, limit));
}

// Clang has already folded 1 / 0 to poison.
void replacePoison(Instruction& instruction) {
  // These start from poison and leave none of it.
  if (isa<InsertValueInst, ShuffleVectorInst>(instruction)) return;
  for (Use& operand : drop_begin(instruction.operands(), isa<InsertElementInst>(instruction) ? 1 : 0)) {
    auto* constant = dyn_cast<Constant>(operand);
    if (constant != nullptr && (isa<UndefValue>(constant) || constant->containsUndefOrPoisonElement())) {
      Constant* zero = Constant::getNullValue(isa<UndefValue>(constant) ? constant->getType()
                                                                        : constant->getType()->getScalarType());
      operand.set(Constant::replaceUndefsWith(constant, zero));
    }
  }
}

// Parameters are stored first thing.
bool holdsParameter(const AllocaInst& variable) {
  return any_of(variable.users(), [&](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    return store != nullptr && isa<Argument>(store->getValueOperand()) && store->getPointerOperand() == &variable &&
           store->getValueOperand()->getType() == variable.getAllocatedType();
  });
}

void zeroBefore(Instruction& position, AllocaInst& variable) {
  Type* type = variable.getAllocatedType();
  const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(type);
  if (type->isArrayTy() || bytes > kMaxZeroedBytes || holdsParameter(variable)) return;
  IRBuilder<> builder(&position);
  if (type->isStructTy()) {
    builder.CreateMemSet(&variable, builder.getInt8(0), bytes, variable.getAlign());
  } else {
    builder.CreateAlignedStore(Constant::getNullValue(type), &variable, variable.getAlign());
  }
}

// Clang zeroes a variable at its declaration, but a jump can pass that, and a function's result has none.
void zeroVariables(Function& function) {
  Instruction& start = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_range(function.getEntryBlock().begin(), start.getIterator())) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) zeroBefore(start, *variable);
}

// Clang's only annotation is on the zeroing that it adds.
bool zeroesUninitialisedArray(const Instruction& instruction) {
  const auto* fill = dyn_cast<MemSetInst>(&instruction);
  if (fill == nullptr || !fill->hasMetadata(LLVMContext::MD_annotation)) return false;
  const auto* variable = dyn_cast<AllocaInst>(fill->getDest());
  return variable != nullptr && variable->getAllocatedType()->isArrayTy();
}

// Only what changes how an argument is passed survives. The rest are promises, and restrict's does not even hold
// across a barrier.
AttributeList withoutPromises(LLVMContext& context, AttributeList attributes, unsigned parameters) {
  const auto passing = [&](AttributeSet set) {
    AttrBuilder kept(context);
    for (const auto kind : {Attribute::SExt, Attribute::ZExt, Attribute::ByVal, Attribute::StructRet}) {
      if (set.hasAttribute(kind)) kept.addAttribute(set.getAttribute(kind));
    }
    if (set.hasAttribute(Attribute::ByVal)) kept.addAlignmentAttr(set.getAlignment());
    return AttributeSet::get(context, kept);
  };
  const auto each = map_to_vector(seq(parameters), [&](unsigned i) { return passing(attributes.getParamAttrs(i)); });
  return AttributeList::get(context, {}, passing(attributes.getRetAttrs()), each);
}

struct Definer : InstVisitor<Definer> {
  static void visitSDiv(BinaryOperator& division) { guardDivision(division); }
  static void visitUDiv(BinaryOperator& division) { guardDivision(division); }
  static void visitSRem(BinaryOperator& division) { guardDivision(division); }
  static void visitURem(BinaryOperator& division) { guardDivision(division); }
  static void visitFPToSIInst(CastInst& conversion) { saturate(conversion, conversion.getOpcode()); }
  static void visitFPToUIInst(CastInst& conversion) { saturate(conversion, conversion.getOpcode()); }
  static void visitExtractElementInst(Instruction& access) { confineIndex(access, 1); }
  static void visitInsertElementInst(Instruction& access) { confineIndex(access, 2); }

  // Clang stores a vector of three as four, and the fourth would be whatever a register held.
  static void visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    Type* type = shuffle.getOperand(0)->getType();
    if (cast<FixedVectorType>(type)->getNumElements() != 3 || !isa<UndefValue>(shuffle.getOperand(1))) return;
    if (shuffle.getShuffleMask().size() != 4 || shuffle.getShuffleMask().take_front(3) != ArrayRef{0, 1, 2}) return;
    if (shuffle.getMaskValue(3) != PoisonMaskElem && shuffle.getMaskValue(3) < 3) return;
    shuffle.setOperand(1, Constant::getNullValue(type));
    shuffle.setShuffleMask({0, 1, 2, 3});
  }

  static void visitUnreachableInst(Instruction& end) {
    IRBuilder<> builder(&end);
    callPrimitive(builder, Primitive::Stop);
  }

  static void visitCallInst(CallInst& call) {
    IRBuilder<> builder(&call);
    switch (call.getIntrinsicID()) {
      case Intrinsic::not_intrinsic:
        return call.setAttributes(withoutPromises(call.getContext(), call.getAttributes(), call.arg_size()));
      case Intrinsic::fptosi_sat: return saturate(call, Instruction::FPToSI);
      case Intrinsic::fptoui_sat: return saturate(call, Instruction::FPToUI);
      case Intrinsic::ctlz:
      case Intrinsic::cttz:
      case Intrinsic::abs: return call.setArgOperand(1, builder.getFalse());
      case Intrinsic::expect:
      case Intrinsic::expect_with_probability: return replaceInstruction(call, call.getArgOperand(0));
      case Intrinsic::trap:
      case Intrinsic::debugtrap: callPrimitive(builder, Primitive::Stop); [[fallthrough]];
      case Intrinsic::assume:
      case Intrinsic::lifetime_start:
      case Intrinsic::lifetime_end: call.eraseFromParent(); return;
      default: return;
    }
  }
};

}  // namespace

void defineBehaviour(Function& function) {
  function.setAttributes(withoutPromises(function.getContext(), function.getAttributes(), function.arg_size()));
  function.setConvergent();
  zeroVariables(function);
  const unsigned note = function.getContext().getMDKindID(kCheckerNote);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (zeroesUninitialisedArray(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_loop, LLVMContext::MD_nontemporal, note});
    replacePoison(instruction);
    Definer().visit(instruction);
  }
}

void relaxAlignment(Function& function) {
  // Up to this, an aligned move is no different from any other.
  static constexpr Align kHarmless = Align::Constant<8>();
  // A scalar counts too: the vector that is made of it and its neighbours inherits its alignment.
  const auto relaxed = [](Align claimed, Type* type) {
    return std::min(claimed, type->isVectorTy() ? Align(divideCeil(type->getScalarSizeInBits(), 8)) : kHarmless);
  };
  for (Instruction& instruction : instructions(function)) {
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      load->setAlignment(relaxed(load->getAlign(), load->getType()));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      store->setAlignment(relaxed(store->getAlign(), store->getValueOperand()->getType()));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(std::min(block->getDestAlign().valueOrOne(), kHarmless));
      if (auto* copy = dyn_cast<MemTransferInst>(block)) {
        copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), kHarmless));
      }
    }
  }
}

}  // namespace plumbcl::compiler
