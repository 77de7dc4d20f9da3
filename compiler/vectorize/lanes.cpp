#include "compiler/vectorize/lanes.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

unsigned memberCount(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

Type* memberType(Type* type, unsigned index) { return type->getContainedType(type->isStructTy() ? index : 0); }

bool isCompound(const Type* type) { return type->isVectorTy() || type->isAggregateType(); }

}  // namespace

SmallVector<Type*, 4> componentTypes(Type* type) {
  if (type->isVoidTy()) return {};
  if (!isCompound(type)) return {type};
  SmallVector<Type*, 4> types;
  for (unsigned index = 0; index < memberCount(type); ++index) types.append(componentTypes(memberType(type, index)));
  return types;
}

Values LaneBuilder::takeApart(Value* value) {
  Type* type = value->getType();
  if (type->isVoidTy()) return {};
  if (!isCompound(type)) return {value};
  Values components;
  for (unsigned index = 0; index < memberCount(type); ++index) {
    components.append(
        takeApart(type->isVectorTy() ? CreateExtractElement(value, index) : CreateExtractValue(value, index)));
  }
  return components;
}

Value* LaneBuilder::putTogether(Type* type, ArrayRef<Value*> components) {
  if (!isCompound(type)) return components.front();
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0; index < memberCount(type); ++index) {
    Value* member = putTogether(memberType(type, index), components);
    components = components.drop_front(componentTypes(member->getType()).size());
    whole = type->isVectorTy() ? CreateInsertElement(whole, member, index) : CreateInsertValue(whole, member, index);
  }
  return whole;
}

Lanes LaneBuilder::lanesOf(Value* scalar) const {
  return isa<Instruction, Argument>(scalar) ? values_.at(scalar) : Lanes{.base = scalar};
}

Value* LaneBuilder::strideOf(Value* scalar) {
  if (Value* stride = lanesOf(scalar).stride) return stride;
  return ConstantInt::get(scalar->getType()->isPointerTy() ? getInt64Ty() : scalar->getType(), 0);
}

// Built at each use, where it is sure to dominate; LLVM merges and hoists the copies.
Values LaneBuilder::componentsOf(Value* scalar) {
  const Lanes lanes = lanesOf(scalar);
  if (lanes.base == nullptr) return lanes.components;
  if (lanes.stride == nullptr) return map_to_vector<1>(takeApart(lanes.base), [&](Value* part) { return splat(part); });
  Value* steps = CreateMul(splat(lanes.stride), laneNumbers(lanes.stride->getType(), width));
  return {lanes.base->getType()->isPointerTy() ? CreatePtrAdd(lanes.base, steps) : CreateAdd(splat(lanes.base), steps)};
}

// The fence costs nothing, and hides how the pointers were made. InstCombine 22 miscompiles a comparison or difference
// of vector getelementptrs that are based on a scalar one.
Value* LaneBuilder::asNumbers(Value* vector) {
  if (!vector->getType()->isPtrOrPtrVectorTy()) return vector;
  Value* bits = CreateBitCast(CreatePtrToInt(vector, wide(getInt64Ty())), wide(getDoubleTy()));
  return CreateBitCast(CreateArithmeticFence(bits, bits->getType()), wide(getInt64Ty()));
}

Value* LaneBuilder::affineAt(const Lanes& lanes, Value* lane) {
  if (lanes.stride == nullptr) return lanes.base;
  Value* steps = CreateMul(lanes.stride, CreateZExtOrTrunc(lane, lanes.stride->getType()));
  return lanes.base->getType()->isPointerTy() ? CreatePtrAdd(lanes.base, steps) : CreateAdd(lanes.base, steps);
}

Value* LaneBuilder::spill(Value* vector, bool is_volatile) {
  AllocaInst* array = createVariable(*this, vector->getType());
  array->setAlignment(Align(unit.bits / 8));
  CreateAlignedStore(vector, array, array->getAlign(), is_volatile);
  return array;
}

// Reloading from the stack takes half the work of extracting. The accesses are volatile so that LLVM keeps them.
SmallVector<Value*> LaneBuilder::scalarsOf(Value* vector) {
  Type* type = vector->getType()->getScalarType();
  Value* array = spill(vector, true);
  return map_to_vector(seq(width), [&](unsigned lane) -> Value* {
    return CreateLoad(type, CreateConstGEP1_32(type, array, lane), true);
  });
}

bool LaneBuilder::allActive() const { return isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue(); }

Value* LaneBuilder::all(Value* lanes) { return CreateICmpEQ(bitsOf(lanes), getInt(APInt::getAllOnes(width))); }

Value* LaneBuilder::whereActive(Value* condition) {
  return allActive() ? condition : CreateLogicalAnd(mask, condition);
}

Value* LaneBuilder::firstActive() {
  if (allActive()) return getInt32(0);
  return CreateZExtOrTrunc(CreateBinaryIntrinsic(Intrinsic::cttz, bitsOf(mask), getTrue()), getInt32Ty());
}

Value* LaneBuilder::lastActive() {
  if (allActive()) return getInt32(width - 1);
  Value* above = CreateBinaryIntrinsic(Intrinsic::ctlz, bitsOf(mask), getTrue());
  return CreateSub(getInt32(width - 1), CreateZExtOrTrunc(above, getInt32Ty()));
}

Values LaneBuilder::ifAllActive(function_ref<Values()> full, function_ref<Values()> partial) {
  if (allActive()) return full();
  const auto unmasked = [&] {
    const SaveAndRestore<Value*> all_on(mask, Constant::getAllOnesValue(mask->getType()));
    return full();
  };
  return emitChoice(*this, all(mask), unmasked, partial);
}

Values LaneBuilder::replicate(Instruction& scalar) {
  const bool is_short = !isa<CallInst>(scalar) && componentTypes(scalar.getType()).size() <= 4;
  return allActive() && is_short ? replicateUnrolled(scalar) : replicateInLoop(scalar);
}

Value* LaneBuilder::copyForLane(Instruction& scalar, Value* lane, function_ref<Values(unsigned)> componentsInLane) {
  Instruction* copy = scalar.clone();
  for (Use& operand : copy->operands()) {
    const Lanes lanes = lanesOf(operand);
    operand.set(lanes.base != nullptr ? affineAt(lanes, lane)
                                      : putTogether(operand->getType(), componentsInLane(operand.getOperandNo())));
  }
  return Insert(copy);
}

Values LaneBuilder::replicateUnrolled(Instruction& scalar) {
  Values results = map_to_vector<1>(componentTypes(scalar.getType()),
                                    [&](Type* type) -> Value* { return PoisonValue::get(wide(type)); });
  for (unsigned lane = 0; lane < width; ++lane) {
    Value* copy = copyForLane(scalar, getInt32(lane), [&](unsigned operand) {
      return map_to_vector<1>(lanesOf(scalar.getOperand(operand)).components,
                              [&](Value* vector) { return CreateExtractElement(vector, lane); });
    });
    for (auto [result, part] : zip(results, takeApart(copy))) result = CreateInsertElement(result, part, lane);
  }
  return results;
}

// Operands and results go through arrays on the stack, where a lane can be picked at run time.
Values LaneBuilder::replicateInLoop(Instruction& scalar) {
  const auto inMemory = [&](Type* type) {
    return type->isIntegerTy() ? getIntNTy(PowerOf2Ceil(std::max(8U, type->getIntegerBitWidth()))) : type;
  };
  const auto convert = [&](Value* value, Type* type) {
    return type->isIntOrIntVectorTy() ? CreateZExtOrTrunc(value, type) : value;
  };
  const auto toArray = [&](Value* vector) {
    return spill(convert(vector, wide(inMemory(vector->getType()->getScalarType()))), false);
  };
  const auto operands = map_to_vector(
      scalar.operands(), [&](Value* operand) { return map_to_vector<1>(lanesOf(operand).components, toArray); });
  const auto types = componentTypes(scalar.getType());
  const auto results = map_to_vector(types, [&](Type* type) { return toArray(Constant::getNullValue(wide(type))); });

  BasicBlock* header = createBlock(*this, "lanes");
  BasicBlock* body = createBlock(*this, "lane");
  BasicBlock* exit = createBlock(*this, "lanes.end");
  Value* active = CreateZExt(bitsOf(mask), getInt64Ty());
  BasicBlock* before = CreateBr(header)->getParent();
  SetInsertPoint(header);
  PHINode* left = CreatePHI(getInt64Ty(), 2);
  left->addIncoming(active, before);
  CreateCondBr(CreateIsNotNull(left), body, exit);

  SetInsertPoint(body);
  Value* lane = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  Value* copy = copyForLane(scalar, lane, [&](unsigned operand) {
    Values parts;
    for (auto [array, type] : zip(operands[operand], componentTypes(scalar.getOperand(operand)->getType()))) {
      parts.push_back(convert(CreateLoad(inMemory(type), CreateGEP(inMemory(type), array, lane)), type));
    }
    return parts;
  });
  for (auto [array, part] : zip(results, takeApart(copy))) {
    Type* type = inMemory(part->getType());
    CreateStore(convert(part, type), CreateGEP(type, array, lane));
  }
  left->addIncoming(CreateAnd(left, CreateSub(left, getInt64(1))), body);
  CreateBr(header);

  SetInsertPoint(exit);
  Values vectors;
  for (auto [array, type] : zip(results, types)) {
    vectors.push_back(convert(CreateAlignedLoad(wide(inMemory(type)), array, Align(unit.bits / 8)), wide(type)));
  }
  return vectors;
}

}  // namespace plumbcl::compiler
