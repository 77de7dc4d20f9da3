#include "compiler/simplify/interchange.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/schedule.h"
#include "compiler/analysis/waiting.h"
#include "compiler/ir_utilities.h"
#include "compiler/primitives.h"
#include "compiler/simplify/unrotate.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "interchange";
// Shorter rows do not repay saving a work-item's values at every step.
constexpr uint32_t kShortestRow = 64;
// A longer body hides the wait for memory.
constexpr size_t kMostInstructions = 400;
// A larger array would be kept for each work-item of a group, where one vector's sufficed.
constexpr uint64_t kMostPrivateBytes = 128;
constexpr unsigned kMostDepth = 12;

bool isId(const Value& value) {
  return is_contained({Primitive::GlobalId, Primitive::LocalId}, calledPrimitive(value));
}

// Whether the value is the same for a whole group, and can be had before the loop.
bool isShared(const Value& value, const Loop& loop, unsigned depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (instruction == nullptr) return true;
  if (const auto primitive = calledPrimitive(value)) return !isId(value) && *primitive <= Primitive::WorkDim;
  if (depth == kMostDepth || isa<PHINode, AllocaInst>(value) || instruction->mayHaveSideEffects()) return false;
  if (loop.contains(instruction) && (instruction->mayReadFromMemory() || !isSafeToSpeculativelyExecute(instruction)))
    return false;
  return all_of(instruction->operand_values(),
                [&](const Value* operand) { return isShared(*operand, loop, depth + 1); });
}

// Looks through conversions that keep the low `bits`. The last two are how InstCombine spells one to 32 bits and back.
Value* lowBitsOf(Value* value, unsigned bits) {
  for (Value* inner = nullptr; value->getType()->getScalarSizeInBits() >= bits; value = inner) {
    const bool converts =
        match(value, m_CombineOr(m_ZExtOrSExt(m_Value(inner)), m_Trunc(m_Value(inner)))) ||
        (bits == 32 && (match(value, m_And(m_Value(inner), m_SpecificInt(UINT32_MAX))) ||
                        match(value, m_AShr(m_Shl(m_Value(inner), m_SpecificInt(32)), m_SpecificInt(32)))));
    if (!converts || inner->getType()->getScalarSizeInBits() < bits) break;
  }
  return value;
}

// Whether the value is an id in dimension 0 plus something shared.
bool followsId(Value* value, const Loop& loop) {
  value = lowBitsOf(value, 32);
  if (isId(*value)) return dimensionOf(*value) == 0;
  Value* left = nullptr;
  Value* right = nullptr;
  if (!match(value, m_AddLike(m_Value(left), m_Value(right)))) return false;
  return isShared(*left, loop) ? followsId(right, loop) : isShared(*right, loop) && followsId(left, loop);
}

bool indexesGlobalMemory(PHINode& counter, const Loop& loop) {
  SmallSetVector<const Value*, 16> derived;
  derived.insert(&counter);
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const User* user : derived[next]->users()) {
      if (!loop.contains(cast<Instruction>(user))) continue;
      if (getLoadStorePointerOperand(user) == derived[next] &&
          derived[next]->getType()->getPointerAddressSpace() != kLocal)
        return true;
      if (isa<BinaryOperator, CastInst, GetElementPtrInst>(user)) derived.insert(user);
    }
  }
  return false;
}

bool hasLightBody(const Loop& loop) {
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
    if (any_of(*block, [](const Instruction& call) { return calledPrimitive(call) >= Primitive::Barrier; }))
      return false;
  }
  return size <= kMostInstructions && none_of(*loop.getHeader(), std::mem_fn(&Instruction::mayHaveSideEffects));
}

// for (counter = start; tested <predicate> bound; counter += step), where `tested` is the counter or its extension. The
// phi may have more bits than count.
struct GridLoop {
  Loop* loop = nullptr;
  PHINode* counter = nullptr;
  IntegerType* type = nullptr;
  Value* step = nullptr;
  Value* tested = nullptr;
  CmpInst::Predicate predicate = CmpInst::BAD_ICMP_PREDICATE;
  Value* bound = nullptr;
  bool is_signed = false;

  Value* start() const { return counter->getIncomingValueForBlock(loop->getLoopPreheader()); }
};

bool matchCounter(GridLoop& grid) {
  Value* source = lowBitsOf(grid.tested, 32);
  grid.is_signed = match(grid.tested, m_CombineOr(m_SExt(m_Value()), m_AShr(m_Value(), m_Value())));
  const bool is_wide = grid.tested == source && source->getType()->isIntegerTy(64);
  grid.type = IntegerType::get(source->getContext(), is_wide ? 64 : 32);
  grid.counter = dyn_cast<PHINode>(source);
  if (grid.counter == nullptr || grid.counter->getParent() != grid.loop->getHeader() ||
      (!source->getType()->isIntegerTy(32) && !source->getType()->isIntegerTy(64)))
    return false;
  const auto low = [&](Value* value) { return lowBitsOf(value, grid.type->getBitWidth()); };
  Value* before = nullptr;
  Value* next = low(grid.counter->getIncomingValueForBlock(grid.loop->getLoopLatch()));
  if (!match(next, m_Add(m_Value(before), m_Value(grid.step)))) return false;
  if (low(before) != grid.counter) std::swap(before, grid.step);
  return low(before) == grid.counter;
}

std::optional<GridLoop> matchGridLoop(Loop& loop) {
  const auto* branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getHeader() || branch == nullptr) return {};
  const auto* test = dyn_cast<ICmpInst>(branch->getCondition());
  if (test == nullptr || test->isEquality() || test->getOperand(0)->getType()->getScalarSizeInBits() < 32) return {};

  GridLoop grid{.loop = &loop, .tested = test->getOperand(0), .bound = test->getOperand(1)};
  grid.predicate = loop.contains(branch->getSuccessor(0)) ? test->getPredicate() : test->getInversePredicate();
  if (ICmpInst::isGT(grid.predicate) || ICmpInst::isGE(grid.predicate)) {
    std::swap(grid.tested, grid.bound);
    grid.predicate = CmpInst::getSwappedPredicate(grid.predicate);
  }
  if (!matchCounter(grid)) return {};
  // A constant step is the size of a group, whose part of the array stays in the cache.
  const bool strides = !isa<Constant>(grid.step) && isShared(*grid.step, loop) && isShared(*grid.bound, loop);
  if (!strides || !followsId(grid.start(), loop) || !indexesGlobalMemory(*grid.counter, loop) || !hasLightBody(loop))
    return {};
  return grid;
}

class Interchange {
 public:
  explicit Interchange(const GridLoop& grid)
      : grid_(grid), loop_(*grid.loop), before_(loop_.getLoopPreheader()), builder_(before_->getTerminator()) {}

  void run() {
    builder_.SetCurrentDebugLocation(loop_.getHeader()->getTerminator()->getDebugLoc());
    Value* span = builder_.CreateSub(query(Primitive::LocalSize), builder_.getInt64(1));
    Value* first = builder_.CreateTrunc(valueAt(grid_.start(), builder_.getInt64(0)), grid_.type);
    Value* last = builder_.CreateTrunc(valueAt(grid_.start(), span), grid_.type);
    Value* step = builder_.CreateTrunc(valueAt(grid_.step, nullptr), grid_.type);
    Value* bound = valueAt(grid_.bound, nullptr);
    span = builder_.CreateTrunc(span, first->getType());
    // It is not when an id has wrapped on its way into the counter.
    Value* is_run = builder_.CreateICmpEQ(builder_.CreateSub(last, first), span);

    const SmallVector<BasicBlock*> copy = cloneBlocks(loop_.getBlocks(), copies_);
    BasicBlock* header = copy.front();
    before_->getTerminator()->setSuccessor(0, header);
    auto* latch = cast<BasicBlock>(copies_[loop_.getLoopLatch()]);
    builder_.SetInsertPoint(header->begin());
    PHINode* lowest = builder_.CreatePHI(first->getType(), 2);
    lowest->addIncoming(first, before_);
    builder_.SetInsertPoint(latch->getTerminator());
    lowest->addIncoming(builder_.CreateAdd(lowest, step), latch);

    auto* branch = cast<BranchInst>(header->getTerminator());
    builder_.SetInsertPoint(branch);
    Value* low = asTested(lowest);
    Value* high = asTested(builder_.CreateAdd(lowest, span));
    Value* in_order = builder_.CreateICmp(CmpInst::getNonStrictPredicate(grid_.predicate), low, high);
    Value* all_go_on = builder_.CreateAnd({is_run, in_order, builder_.CreateICmp(grid_.predicate, high, bound)});
    BasicBlock* body = branch->getSuccessor(is_contained(copy, branch->getSuccessor(0)) ? 0 : 1);
    BasicBlock* step_together = barrierBefore(body);
    BasicBlock* finish = barrierBefore(loop_.getHeader());
    builder_.CreateCondBr(all_go_on, step_together, finish);
    branch->eraseFromParent();
    body->replacePhiUsesWith(header, step_together);
    for (PHINode& phi : loop_.getHeader()->phis()) phi.setIncomingValueForBlock(before_, copies_[&phi]);
    loop_.getHeader()->replacePhiUsesWith(before_, finish);
  }

 private:
  Value* query(Primitive primitive) { return callPrimitive(builder_, primitive, {builder_.getInt32(0)}); }

  // What the work-item with this local id computes.
  Value* valueAt(Value* value, Value* local_id) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || (!loop_.contains(instruction) && isShared(*value, loop_))) return value;
    if (calledPrimitive(*value) == Primitive::LocalId) return local_id;
    if (calledPrimitive(*value) == Primitive::GlobalId) {
      Value* group = query(Primitive::GroupId);
      Value* origin = builder_.CreateMul(group, query(Primitive::EnqueuedLocalSize));
      origin = builder_.CreateAdd(origin, query(Primitive::GlobalOffset));
      return builder_.CreateAdd(origin, local_id);
    }
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand.set(valueAt(operand, local_id));
    copy->dropPoisonGeneratingAnnotations();
    return builder_.Insert(copy);
  }

  Value* asTested(Value* counter) { return builder_.CreateIntCast(counter, grid_.tested->getType(), grid_.is_signed); }

  BasicBlock* barrierBefore(BasicBlock* next) {
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(createBlock(builder_));
    callPrimitive(builder_, Primitive::Barrier);
    return builder_.CreateBr(next)->getParent();
  }

  GridLoop grid_;
  Loop& loop_;
  BasicBlock* before_;
  IRBuilder<> builder_;
  ValueToValueMapTy copies_;
};

bool hasLargeArray(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    const auto* array = dyn_cast<AllocaInst>(&instruction);
    return array != nullptr && *array->getAllocationSize(array->getDataLayout()) > kMostPrivateBytes;
  });
}

void unrotateLoopsOverIds(Function& kernel, LlvmPasses& passes) {
  bool changed = false;
  for (Loop* loop : LoopInfo(DominatorTree(kernel))) {
    const auto startsAtId = [&](const PHINode& phi) {
      return followsId(phi.getIncomingValueForBlock(loop->getLoopPreheader()), *loop);
    };
    if (loop->isLoopSimplifyForm() && any_of(loop->getHeader()->phis(), startsAtId)) changed |= unrotate(*loop);
  }
  if (changed) passes.run(kernel, "early-cse,loop-simplify");
}

}  // namespace

bool interchangeGridLoops(Function& kernel, const protocol::Facts& facts, LlvmPasses& passes, Remarks& remarks) {
  const bool has_short_rows = facts.local_size[0] != 0 && facts.local_size[0] < kShortestRow;
  if (!remarks.enabled(kPass) || has_short_rows || hasLargeArray(kernel) || findWait(kernel) != nullptr ||
      isIrreducible(kernel))
    return false;
  unrotateLoopsOverIds(kernel, passes);
  bool changed = false;
  passes.withLoops(kernel, [&](LoopInfo& loops, ScalarEvolution&) {
    SmallVector<GridLoop> found;
    for (Loop* loop : loops) {
      if (const std::optional<GridLoop> grid = matchGridLoop(*loop)) found.push_back(*grid);
    }
    if (found.empty()) return;
    const PostDominatorTree later(kernel);
    erase_if(found,
             [&](const GridLoop& grid) { return !later.dominates(grid.loop->getHeader(), &kernel.getEntryBlock()); });
    for (const GridLoop& grid : found) {
      remarks.applied(kPass, grid.loop->getHeader()->getTerminator(), "a group takes each step of this loop together");
      Interchange(grid).run();
    }
    changed = !found.empty();
  });
  return changed;
}

}  // namespace plumbcl::compiler
