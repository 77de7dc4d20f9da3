// Small pieces of IR construction that several passes need.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace plumbcl::compiler {

// An internal function with no body that is compiled for the same processor as `model`.
llvm::Function& createFunction(llvm::Function& model, llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters,
                               const llvm::Twine& name);

// The same, with the parameters of `model` and their attributes.
llvm::Function& createSibling(llvm::Function& model, llvm::Type* result, const llvm::Twine& name);

// A copy that shares the original's debug scopes.
llvm::Function& cloneFunction(llvm::Function& original, const llvm::Twine& name);

// Copies blocks within their function. The copies use one another, and whatever `copies` maps already.
llvm::SmallVector<llvm::BasicBlock*> cloneBlocks(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                                                 llvm::ValueToValueMapTy& copies);

llvm::BasicBlock* createBlock(llvm::IRBuilderBase& builder, const llvm::Twine& name = "");

// A stack slot in the entry block, whatever the builder's position.
llvm::AllocaInst* createVariable(llvm::IRBuilderBase& builder, llvm::Type* type);

// Emits `condition ? taken() : otherwise()`, for lists of values that may be empty.
using Values = llvm::SmallVector<llvm::Value*, 1>;
Values emitChoice(llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<Values()> taken,
                  llvm::function_ref<Values()> otherwise, llvm::MDNode* weights = nullptr);

void emitIf(llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<void()> body,
            llvm::MDNode* weights = nullptr);

// For Tuning::check_shapes.
void emitTrapIf(llvm::IRBuilderBase& builder, llvm::Value* condition);

// Emits `i = first; do i = body(i); while (i < end)` and returns the branch that repeats it.
llvm::BranchInst* emitLoop(llvm::IRBuilderBase& builder, llvm::Value* first, llvm::Value* end,
                           llvm::function_ref<llvm::Value*(llvm::Value*)> body);

// Of unsigned integers.
inline llvm::Value* minimum(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
}

llvm::Value* alignUp(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Align alignment);

// <0, 1, ..., width - 1> of the given integer type.
llvm::Constant* laneNumbers(llvm::Type* type, unsigned width);

// Branch weights for a condition that nearly always holds, or nearly never.
llvm::MDNode* likely(llvm::IRBuilderBase& builder);
llvm::MDNode* unlikely(llvm::IRBuilderBase& builder);

}  // namespace plumbcl::compiler
