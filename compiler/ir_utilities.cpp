#include "compiler/ir_utilities.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace plumbcl::compiler {

Function& createFunction(Function& model, Type* result, ArrayRef<Type*> parameters, const Twine& name) {
  Function* function = Function::Create(FunctionType::get(result, parameters, false), Function::InternalLinkage, name,
                                        model.getParent());
  for (const Attribute& attribute : model.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute()) function->addFnAttr(attribute);
  }
  function->setDoesNotThrow();
  return *function;
}

Function& createSibling(Function& model, Type* result, const Twine& name) {
  Function& sibling = createFunction(model, result, model.getFunctionType()->params(), name);
  for (Argument& parameter : sibling.args()) {
    const unsigned index = parameter.getArgNo();
    sibling.addParamAttrs(index, AttrBuilder(model.getContext(), model.getAttributes().getParamAttrs(index)));
    parameter.setName(model.getArg(index)->getName());
  }
  return sibling;
}

Function& cloneFunction(Function& original, const Twine& name) {
  Function& copy = createSibling(original, original.getReturnType(), name);
  ValueToValueMapTy copies;
  for (auto [from, to] : zip(original.args(), copy.args())) copies[&from] = &to;
  SmallVector<BasicBlock*> blocks;
  for (const BasicBlock& block : original) {
    blocks.push_back(CloneBasicBlock(&block, copies, "", &copy));
    copies[&block] = blocks.back();
  }
  remapInstructionsInBlocks(blocks, copies);
  return copy;
}

SmallVector<BasicBlock*> cloneBlocks(ArrayRef<BasicBlock*> blocks, ValueToValueMapTy& copies) {
  SmallVector<BasicBlock*> cloned;
  for (BasicBlock* block : blocks) {
    cloned.push_back(CloneBasicBlock(block, copies, "", block->getParent()));
    copies[block] = cloned.back();
  }
  remapInstructionsInBlocks(cloned, copies);
  return cloned;
}

BasicBlock* createBlock(IRBuilderBase& builder, const Twine& name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

AllocaInst* createVariable(IRBuilderBase& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Values emitChoice(IRBuilderBase& builder, Value* condition, function_ref<Values()> taken,
                  function_ref<Values()> otherwise, MDNode* weights) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? taken() : otherwise();
  BasicBlock* first = createBlock(builder);
  BasicBlock* second = createBlock(builder);
  BasicBlock* join = createBlock(builder);
  builder.CreateCondBr(condition, first, second, weights);
  const auto emitArm = [&](BasicBlock*& block, function_ref<Values()> arm) {
    builder.SetInsertPoint(block);
    Values values = arm();
    block = builder.CreateBr(join)->getParent();
    return values;
  };
  const Values first_values = emitArm(first, taken);
  const Values second_values = emitArm(second, otherwise);
  builder.SetInsertPoint(join);
  Values merged;
  for (const auto [a, b] : zip_equal(first_values, second_values)) {
    PHINode* phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, first);
    phi->addIncoming(b, second);
    merged.push_back(phi);
  }
  return merged;
}

void emitIf(IRBuilderBase& builder, Value* condition, function_ref<void()> body, MDNode* weights) {
  const auto taken = [&] {
    body();
    return Values();
  };
  emitChoice(builder, condition, taken, [] { return Values(); }, weights);
}

void emitTrapIf(IRBuilderBase& builder, Value* condition) {
  emitIf(builder, condition, [&] { builder.CreateIntrinsic(Intrinsic::debugtrap, {}); });
}

BranchInst* emitLoop(IRBuilderBase& builder, Value* first, Value* end, function_ref<Value*(Value*)> body) {
  BasicBlock* header = createBlock(builder, "loop");
  BasicBlock* preheader = builder.CreateBr(header)->getParent();
  builder.SetInsertPoint(header);
  PHINode* counter = builder.CreatePHI(first->getType(), 2);
  counter->addIncoming(first, preheader);
  Value* next = body(counter);
  counter->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* exit = createBlock(builder, "loop.end");
  BranchInst* repeat = builder.CreateCondBr(builder.CreateICmpULT(next, end), header, exit);
  builder.SetInsertPoint(exit);
  return repeat;
}

Value* alignUp(IRBuilderBase& builder, Value* pointer, Align alignment) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return builder.CreatePtrAdd(pointer, builder.CreateAnd(builder.CreateNeg(address), alignment.value() - 1));
}

Constant* laneNumbers(Type* type, unsigned width) {
  SmallVector<Constant*> numbers;
  for (unsigned lane = 0; lane < width; ++lane) numbers.push_back(ConstantInt::get(type, lane));
  return ConstantVector::get(numbers);
}

MDNode* likely(IRBuilderBase& builder) { return MDBuilder(builder.getContext()).createLikelyBranchWeights(); }

MDNode* unlikely(IRBuilderBase& builder) { return MDBuilder(builder.getContext()).createUnlikelyBranchWeights(); }

}  // namespace plumbcl::compiler
