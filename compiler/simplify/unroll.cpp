#include "compiler/simplify/unroll.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/shape_rules.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "unroll-private";
constexpr uint64_t kMostUnrolledInstructions = 10000;
// A stencil's loops: unrolled, they share their clamps and addresses, and their accesses can be bundled.
constexpr StringLiteral kShort = "unroll-short";
constexpr uint64_t kMostShortTrips = 7;
constexpr uint64_t kMostShortInstructions = 800;
// Of a loop that unrolling would only make longer.
constexpr uint64_t kMostPlainInstructions = 400;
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

// Whether the counter is used for nothing but addresses and the exit test, so that as a constant it would fold nothing.
bool onlyStepsThroughMemory(const Loop& loop, ScalarEvolution& evolution) {
  SmallSetVector<const Instruction*, 16> derived;
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (phi.getType()->isIntegerTy() && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi))) derived.insert(&phi);
  }
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const User* user : derived[next]->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (isa<GetElementPtrInst>(instruction) || instruction == loop.getLatchCmpInst()) continue;
      const bool scales = instruction->getOpcode() == Instruction::Mul ||
                          (instruction->getOpcode() == Instruction::Shl && isa<Constant>(instruction->getOperand(1)));
      if (!scales && !isa<PHINode, SExtInst, ZExtInst>(instruction) && !isAddition(*instruction)) return false;
      derived.insert(instruction);
    }
  }
  return true;
}

// Code that needs one is long already.
bool hasSlowPath(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& call) {
      return isa<CallInst>(call) && !isa<IntrinsicInst>(call) && !calledPrimitive(call);
    });
  });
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

bool chooseLoopsToUnroll(Function& kernel, LlvmPasses& passes, Remarks& remarks) {
  bool again = false;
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
        again |= any_of(*loop, [&](const Loop* inner) {
          return indexing.contains(inner) && evolution.getSmallConstantTripCount(inner) == 0;
        });
        remarks.applied(kPass, loop->getHeader()->getTerminator(), "unrolled to keep a private array in registers");
      } else if (!fits || hasBarrier(*loop) ||
                 (trips > kMostShortTrips && size * trips > kMostPlainInstructions &&
                  onlyStepsThroughMemory(*loop, evolution))) {
        setUnrolling(*loop, "disable");
      } else if (trips <= kMostShortTrips && size * trips <= kMostShortInstructions && !hasSlowPath(*loop) &&
                 remarks.enabled(kShort)) {
        setUnrolling(*loop, "full");
        growth[loop] += size * (trips - 1);
        if (trips > 1)
          remarks.applied(kShort, loop->getHeader()->getTerminator(), "unrolled " + Twine(trips) + " times");
      }
      const uint64_t grown = growth[loop];
      growth[loop->getParentLoop()] += grown;
    }
  });
  return again;
}

}  // namespace plumbcl::compiler
