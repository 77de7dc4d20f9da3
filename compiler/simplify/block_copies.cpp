#include "compiler/simplify/block_copies.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr uint64_t kMostUnrolledWords = 32;

void expand(MemIntrinsic& call, uint64_t bytes) {
  auto* copy = dyn_cast<MemTransferInst>(&call);
  Align word = std::min(commonAlignment(call.getDestAlign().valueOrOne(), bytes), Align(4));
  if (copy != nullptr) word = std::min(word, copy->getSourceAlign().valueOrOne());
  IRBuilder<> builder(&call);
  IntegerType* type = builder.getIntNTy(8 * word.value());
  const auto read = [&](Value* index) -> Value* {
    if (copy != nullptr)
      return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index), word);
    Value* ones = builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1)));
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type), ones);
  };
  const auto write = [&](Value* value, Value* index) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index), word);
  };

  const uint64_t words = bytes / word.value();
  if (words <= kMostUnrolledWords) {
    // All reads come first, which lets them be bundled.
    SmallVector<Value*> values;
    for (uint64_t index = 0; index < words; ++index) values.push_back(read(builder.getInt64(index)));
    for (uint64_t index = 0; index < words; ++index) write(values[index], builder.getInt64(index));
  } else {
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(words), call.getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    write(read(index), index);
  }
  call.eraseFromParent();
}

}  // namespace

void expandBlockCopies(Function& kernel) {
  SmallVector<IntrinsicInst*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) calls.push_back(call);
  }
  for (IntrinsicInst* call : calls) {
    if (call->isAssumeLikeIntrinsic() || call->getIntrinsicID() == Intrinsic::prefetch) {
      if (call->use_empty()) call->eraseFromParent();
    } else if (isa<MemCpyInst, MemSetInst>(call) && !call->isVolatile()) {
      auto* block = cast<MemIntrinsic>(call);
      if (const auto* length = dyn_cast<ConstantInt>(block->getLength())) expand(*block, length->getZExtValue());
    }
  }
}

}  // namespace plumbcl::compiler
