// A kernel gives the same bits at every width, so whatever LLVM could decide differently for each is decided here.
// DPC++ marks all arithmetic as fast unless told not to. Of those marks only contraction is taken up, as for source.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/modules.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool isHint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call != nullptr && (call->isLifetimeStartOrEnd() ||
                             is_contained({Intrinsic::var_annotation, Intrinsic::experimental_noalias_scope_decl},
                                          call->getIntrinsicID()));
}

// Null unless the instruction only hands an operand on.
Value* passedThrough(Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool annotates =
      call != nullptr && is_contained({Intrinsic::ptr_annotation, Intrinsic::annotation}, call->getIntrinsicID());
  // SPIR-V's pointers have types.
  const bool retypes = isa<BitCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType();
  return annotates || retypes ? instruction.getOperand(0) : nullptr;
}

// As OpenCL C does.
void maskShift(Instruction& shift) {
  const unsigned bits = shift.getType()->getScalarSizeInBits();
  if (isPowerOf2_32(bits)) shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(shift.getOperand(1), bits - 1));
}

// A pointer inside a struct often arrives as an integer, which would hide what it points into.
void loadAsPointer(IntToPtrInst& cast) {
  auto* load = dyn_cast<LoadInst>(cast.getOperand(0));
  if (load == nullptr || !load->isSimple() || !load->getType()->isIntegerTy(64)) return;
  if (!all_of(load->users(), IsaPred<IntToPtrInst>)) return;
  replaceInstruction(cast,
                     IRBuilder<>(load).CreateAlignedLoad(cast.getType(), load->getPointerOperand(), load->getAlign()));
  if (load->use_empty()) load->eraseFromParent();
}

Instruction* contractibleProduct(Instruction& sum, unsigned operand) {
  auto* product = dyn_cast<Instruction>(sum.getOperand(operand));
  const bool suits = product != nullptr && product->getOpcode() == Instruction::FMul && product->hasAllowContract() &&
                     product->hasOneUse() && product->getParent() == sum.getParent();
  return suits ? product : nullptr;
}

void contract(Instruction& sum) {
  for (const unsigned side : {0, 1}) {
    Instruction* product = contractibleProduct(sum, side);
    if (product == nullptr) continue;
    IRBuilder<> builder(&sum);
    Value* operands[] = {product->getOperand(0), product->getOperand(1), sum.getOperand(1 - side)};
    if (sum.getOpcode() == Instruction::FSub) {
      Value*& subtracted = operands[side == 0 ? 2 : 0];
      subtracted = builder.CreateFNeg(subtracted);
    }
    replaceInstruction(sum, builder.CreateIntrinsic(Intrinsic::fmuladd, {sum.getType()}, operands));
    product->eraseFromParent();
    return;
  }
}

// What Clang gives source that is built with these options.
FastMathFlags flagsFor(const protocol::MathOptions& math) {
  FastMathFlags flags = math.unsafe_math_optimizations ? FastMathFlags::getFast() : FastMathFlags();
  flags.setNoSignedZeros(math.no_signed_zeros);
  flags.setNoNaNs(math.finite_math_only);
  flags.setNoInfs(math.finite_math_only);
  return flags;
}

}  // namespace

void adoptInstructions(Function& function, const protocol::MathOptions& math) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const unsigned opcode = instruction.getOpcode();
    if (isHint(instruction)) {
      instruction.eraseFromParent();
    } else if (Value* operand = passedThrough(instruction)) {
      replaceInstruction(instruction, operand);
    } else if (instruction.isShift()) {
      maskShift(instruction);
    } else if (auto* cast = dyn_cast<IntToPtrInst>(&instruction)) {
      loadAsPointer(*cast);
    } else if ((opcode == Instruction::FAdd || opcode == Instruction::FSub) && instruction.hasAllowContract()) {
      contract(instruction);
    }
  }
  for (Instruction& instruction : instructions(function)) {
    if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(flagsFor(math));
  }
}

}  // namespace plumbcl::compiler
