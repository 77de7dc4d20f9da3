#include "compiler/simplify/unroll.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "unroll-private";
constexpr uint64_t kMostUnrolledInstructions = 10000;
// Larger arrays would be spilled anyway.
constexpr uint64_t kMostRegisterBytes = 512;

bool indexesSmallPrivateArray(const GetElementPtrInst& address) {
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(&address));
  return array != nullptr && *array->getAllocationSize(address.getDataLayout()) <= kMostRegisterBytes;
}

// The loops whose counters feed an index of a private array.
SmallPtrSet<const Loop*, 8> findIndexingLoops(Function& kernel, const LoopInfo& loops) {
  SmallSetVector<const Instruction*, 16> feeding;
  for (const Instruction& instruction : instructions(kernel)) {
    const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
    if (address != nullptr && indexesSmallPrivateArray(*address)) feeding.insert(address);
  }
  SmallPtrSet<const Loop*, 8> indexing;
  for (size_t next = 0; next < feeding.size(); ++next) {
    const Instruction* instruction = feeding[next];
    if (isa<PHINode>(instruction) && loops.isLoopHeader(instruction->getParent())) {
      indexing.insert(loops[instruction->getParent()]);
    }
    if (instruction->mayReadFromMemory()) continue;
    for (const Value* operand : instruction->operands()) {
      if (isa<Instruction>(operand)) feeding.insert(cast<Instruction>(operand));
    }
  }
  return indexing;
}

bool hasBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, isBarrier); });
}

}  // namespace

void setUnrolling(Loop& loop, StringRef directive, unsigned count) {
  LLVMContext& context = loop.getHeader()->getContext();
  SmallVector<Metadata*, 2> words{MDString::get(context, ("llvm.loop.unroll." + directive).str())};
  if (count != 0) words.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count)));
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."}, {MDNode::get(context, words)}));
}

void chooseLoopsToUnroll(Function& kernel, LlvmPasses& passes, Remarks& remarks) {
  passes.withLoops(kernel, [&](LoopInfo& loops, ScalarEvolution& evolution) {
    SmallPtrSet<const Loop*, 8> indexing;
    if (remarks.enabled(kPass)) indexing = findIndexingLoops(kernel, loops);
    // Inner loops come first, and add what they grow by to the loop around them.
    DenseMap<const Loop*, uint64_t> growth;
    const auto outside_in = loops.getLoopsInPreorder();
    for (Loop* loop : reverse(outside_in)) {
      uint64_t size = growth[loop];
      for (const BasicBlock* block : loop->blocks()) size += block->size();
      const uint64_t trips = evolution.getSmallConstantTripCount(loop);
      const bool fits = trips != 0 && size * trips <= kMostUnrolledInstructions;
      if (fits && indexing.contains(loop)) {
        setUnrolling(*loop, "full");
        growth[loop] += size * (trips - 1);
        remarks.applied(kPass, loop->getHeader()->getTerminator(), "unrolled to keep a private array in registers");
      } else if (!fits || hasBarrier(*loop)) {
        setUnrolling(*loop, "disable");
      }
      const uint64_t grown = growth[loop];
      growth[loop->getParentLoop()] += grown;
    }
  });
}

}  // namespace plumbcl::compiler
