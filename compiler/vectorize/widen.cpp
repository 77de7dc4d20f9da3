#include "compiler/vectorize/widen.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/shape_rules.h"
#include "compiler/primitives.h"
#include "compiler/vectorize/collectives.h"
#include "compiler/vectorize/division.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The instruction on its operands' bases. Lane 0 may be inactive, so what LLVM knew of the operands need not hold.
Value* emitBase(LaneBuilder& builder, Instruction& instruction) {
  if (builder.shapes.of(&instruction).isAffine()) {
    if (isAddition(instruction))
      return builder.CreateAdd(builder.baseOf(instruction.getOperand(0)), builder.baseOf(instruction.getOperand(1)));
    if (isa<ZExtInst>(instruction))
      return builder.CreateSExt(builder.baseOf(instruction.getOperand(0)), instruction.getType());
  }
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(builder.baseOf(operand));
  if (!builder.allActive()) copy->dropPoisonGeneratingAnnotations();
  return builder.Insert(copy, instruction.getName());
}

Value* emitStride(LaneBuilder& builder, Instruction& instruction) {
  Type* type = instruction.getType()->isPointerTy() ? builder.getInt64Ty() : instruction.getType();
  if (const auto known = builder.shapes.of(&instruction).stride) return ConstantInt::getSigned(type, *known);
  const auto stride = [&](unsigned index) { return builder.strideOf(instruction.getOperand(index)); };
  const auto base = [&](unsigned index) { return builder.baseOf(instruction.getOperand(index)); };
  if (isAddition(instruction)) return builder.CreateAdd(stride(0), stride(1));
  switch (instruction.getOpcode()) {
    case Instruction::Sub: return builder.CreateSub(stride(0), stride(1));
    case Instruction::Mul:
      return builder.shapes.of(instruction.getOperand(1)).isUniform() ? builder.CreateMul(stride(0), base(1))
                                                                      : builder.CreateMul(stride(1), base(0));
    case Instruction::Shl: return builder.CreateShl(stride(0), base(1));
    case Instruction::Xor: return builder.CreateNeg(stride(0));
    case Instruction::Select: return builder.CreateSelect(base(0), stride(1), stride(2));
    case Instruction::GetElementPtr: {
      Value* total = stride(0);
      for (auto index = gep_type_begin(&instruction); index != gep_type_end(&instruction); ++index) {
        if (builder.shapes.of(index.getOperand()).isUniform()) continue;
        Value* step = builder.CreateSExt(builder.strideOf(index.getOperand()), type);
        Value* bytes = builder.getInt64(index.getSequentialElementStride(instruction.getDataLayout()));
        total = builder.CreateAdd(total, builder.CreateMul(step, bytes));
      }
      return total;
    }
    default: return builder.CreateTrunc(stride(0), type);
  }
}

bool hasScalarTypes(const Instruction& instruction) {
  const auto isScalar = [](const Value* value) {
    return !value->getType()->isVectorTy() && !value->getType()->isAggregateType();
  };
  return isScalar(&instruction) && all_of(instruction.operand_values(), isScalar);
}

bool isElementwise(const Instruction& instruction, const Shapes& shapes) {
  if (!hasScalarTypes(instruction)) return false;
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (call == nullptr) return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, GetElementPtrInst>(instruction);
  return isTriviallyVectorizable(call->getIntrinsicID()) && all_of(call->args(), [&](const Use& operand) {
           return !isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), operand.getOperandNo(), nullptr) ||
                  shapes.of(operand).isUniform();
         });
}

Value* widenElementwise(LaneBuilder& builder, Instruction& instruction) {
  Type* type = builder.wide(instruction.getType());
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    const auto operands = map_to_vector(call->args(), [&](const Use& operand) {
      const bool stays = isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), operand.getOperandNo(), nullptr);
      return stays ? builder.baseOf(operand) : builder.vectorOf(operand);
    });
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands, isa<FPMathOperator>(call) ? call : nullptr);
  }
  if (instruction.isIntDivRem()) return widenDivision(builder, cast<BinaryOperator>(instruction));
  if (isa<PtrToIntInst>(instruction))
    return builder.CreateZExtOrTrunc(builder.numbersOf(instruction.getOperand(0)), type);
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
    Value* left = builder.numbersOf(comparison->getOperand(0));
    return builder.CreateICmp(comparison->getPredicate(), left, builder.numbersOf(comparison->getOperand(1)));
  }
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) {
    // A struct's field is chosen by a scalar.
    const bool stays = isa<GetElementPtrInst>(copy) && operand.getOperandNo() != 0 && isa<Constant>(operand);
    if (!stays) operand.set(builder.vectorOf(operand));
  }
  copy->mutateType(type);
  return builder.Insert(copy, instruction.getName());
}

// These only pick among components, whatever the type.
bool movesComponents(const Instruction& instruction) {
  if (isa<ExtractElementInst, InsertElementInst>(instruction))
    return isa<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  if (isa<SelectInst>(instruction)) return !instruction.getOperand(0)->getType()->isVectorTy();
  return isa<ShuffleVectorInst, ExtractValueInst, FreezeInst>(instruction);
}

Values moveComponents(LaneBuilder& builder, Instruction& instruction) {
  const auto operand = [&](unsigned index) { return builder.componentsOf(instruction.getOperand(index)); };
  const auto position = [&](unsigned index) {
    return cast<ConstantInt>(instruction.getOperand(index))->getZExtValue();
  };
  if (isa<SelectInst>(instruction)) {
    Value* condition = instruction.getOperand(0);
    condition = builder.shapes.of(condition).isUniform() ? builder.baseOf(condition) : builder.vectorOf(condition);
    Values chosen = operand(1);
    for (auto [first, second] : zip(chosen, operand(2)))
      first =
          builder.CreateSelectFMF(condition, first, second, isa<FPMathOperator>(instruction) ? &instruction : nullptr);
    return chosen;
  }
  Values all = operand(0);
  if (isa<ExtractElementInst>(instruction)) return {all[position(1) % all.size()]};
  if (isa<FreezeInst>(instruction))
    return map_to_vector<1>(all, [&](Value* part) { return builder.CreateFreeze(part); });
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    all.append(operand(1));
    return map_to_vector<1>(shuffle->getShuffleMask(), [&](int index) { return all[std::max(index, 0)]; });
  }
  if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    ArrayRef<Value*> rest = all;
    Type* type = extract->getAggregateOperand()->getType();
    for (const unsigned index : extract->indices()) {
      for (unsigned skipped = 0; skipped < index; ++skipped)
        rest = rest.drop_front(componentTypes(ExtractValueInst::getIndexedType(type, skipped)).size());
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return Values(rest.take_front(componentTypes(type).size()));
  }
  all[position(2) % all.size()] = operand(1).front();
  return all;
}

// A bitcast that splits components or joins them, as `as_uchar4(word)` does.
bool regroupsBits(const Instruction& instruction) {
  if (!isa<BitCastInst>(instruction)) return false;
  const unsigned from = instruction.getOperand(0)->getType()->getScalarSizeInBits();
  const unsigned to = instruction.getType()->getScalarSizeInBits();
  return from != 0 && to != 0 && (from % to == 0 || to % from == 0);
}

Values regroupBits(LaneBuilder& builder, Instruction& cast) {
  const unsigned from = cast.getOperand(0)->getType()->getScalarSizeInBits();
  const unsigned to = cast.getType()->getScalarSizeInBits();
  const Values parts = builder.componentsOf(cast.getOperand(0));
  Type* integers = builder.wide(builder.getIntNTy(to));
  Values results;
  for (unsigned start = 0; start < parts.size() * from; start += to) {
    Value* result = Constant::getNullValue(integers);
    for (unsigned bit = start; bit < start + to; bit += from) {
      Value* part = builder.CreateBitCast(parts[bit / from], builder.wide(builder.getIntNTy(from)));
      part = builder.CreateZExtOrTrunc(builder.CreateLShr(part, bit % from), integers);
      result = builder.CreateOr(builder.CreateShl(part, bit - start), result);
    }
    results.push_back(builder.CreateBitCast(result, builder.wide(cast.getType()->getScalarType())));
  }
  return results;
}

}  // namespace

bool runsPerLane(const Instruction& instruction, const Shapes& shapes) {
  if (!shapes.of(&instruction).isVarying() || isa<PHINode>(instruction) || instruction.isTerminator()) return false;
  if (isa<LoadInst, StoreInst>(instruction)) return !isPlainAccess(instruction);
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return !combinesAcrossLanes(*update, shapes);
  return !isElementwise(instruction, shapes) && !movesComponents(instruction) && !regroupsBits(instruction) &&
         !isa<FenceInst>(instruction) && !calledPrimitive(instruction);
}

bool mayRunWithoutLanes(const Instruction& instruction, const Shapes& shapes) {
  if (const auto* branch = dyn_cast<BranchInst>(&instruction))
    return branch->isUnconditional() || !shapes.of(branch->getCondition()).isUniform();
  if (isa<PHINode, ReturnInst>(instruction)) return true;
  if (shapes.isSpeculated(instruction) || runsPerLane(instruction, shapes)) return false;
  // Even a masked load is slow when its unused address is not mapped.
  if (instruction.mayReadOrWriteMemory()) return false;
  return isSafeToSpeculativelyExecute(&instruction) && instruction.getOpcode() != Instruction::FDiv;
}

Values widenAsVarying(LaneBuilder& builder, Instruction& instruction) {
  if (isElementwise(instruction, builder.shapes)) return {widenElementwise(builder, instruction)};
  if (movesComponents(instruction)) return moveComponents(builder, instruction);
  if (regroupsBits(instruction)) return regroupBits(builder, instruction);
  return builder.replicate(instruction);
}

Lanes widen(LaneBuilder& builder, Instruction& instruction) {
  const Shape shape = builder.shapes.of(&instruction);
  if (const auto primitive = calledPrimitive(instruction)) return widenSubGroupCall(builder, instruction, *primitive);
  if (shape.isUniform() || isa<FenceInst>(instruction)) return {.base = emitBase(builder, instruction)};
  if (shape.isAffine()) return {.base = emitBase(builder, instruction), .stride = emitStride(builder, instruction)};
  const auto perLane = [&] { return builder.replicate(instruction); };
  // With every lane on, an atomic operation is unrolled rather than looped over.
  if (runsPerLane(instruction, builder.shapes))
    return Lanes::varying(instruction.isAtomic() ? builder.ifAllActive(perLane, perLane) : perLane());
  if (isa<LoadInst, StoreInst>(instruction)) return Lanes::varying(widenAccess(builder, instruction));
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return Lanes::varying({combineAtomic(builder, *update)});
  return Lanes::varying(widenAsVarying(builder, instruction));
}

}  // namespace plumbcl::compiler
