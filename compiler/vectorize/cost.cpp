#include "compiler/vectorize/cost.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/primitives.h"
#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/memory.h"
#include "compiler/vectorize/transpose.h"
#include "compiler/vectorize/widen.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "vectorize";
// Of fetching a cache line, and of an iteration's wait for the floating-point result of the one before.
constexpr double kLineCost = 8;
constexpr double kRecurrenceCost = 3;
// Of waiting for a load before the next can start.
constexpr double kChaseCost = 8;

bool isFree(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst, ExtractValueInst, TruncInst,
             ZExtInst, SExtInst>(instruction) ||
         (instruction.isTerminator() && instruction.getNumSuccessors() < 2);
}

bool isRotation(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call != nullptr && is_contained({Intrinsic::fshl, Intrinsic::fshr}, call->getIntrinsicID());
}

Type* valueType(const Instruction& instruction) {
  return isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
}

double registersFor(Type* type, unsigned copies, const DataLayout& layout, const VectorUnit& unit) {
  return type->isSized() ? std::ceil(static_cast<double>(layout.getTypeSizeInBits(type)) * copies / unit.bits) : 1;
}

// What an instruction costs whenever one work-item runs it, vectorised or not.
double ownCost(const Instruction& instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) ? 2 : instruction.isAtomic() ? 4 : 1;
}

double accessCost(Instruction& access, const Shapes& shapes, double registers) {
  Type* type = getLoadStoreType(&access);
  const double pieces =
      transposesWell(type) ? std::ceil(type->getPrimitiveSizeInBits() / 128.0) * 2 : componentTypes(type).size();
  switch (patternOf(access, shapes)) {
    case AccessPattern::Same:
    case AccessPattern::Consecutive:
    case AccessPattern::Packed: return registers;
    case AccessPattern::Reversed:
    case AccessPattern::Interleaved: return 4 * registers;
    case AccessPattern::Strided: return 1.25 * pieces * shapes.width();
    case AccessPattern::Scattered: return 2 * pieces * shapes.width();
  }
  llvm_unreachable("every pattern is handled");
}

// Loads whose address comes from what an earlier iteration loaded, as on the way down a tree.
unsigned chasedLoads(const Loop& loop) {
  SmallSetVector<const Value*, 16> loaded;
  for (const BasicBlock* block : loop.blocks())
    loaded.insert_range(make_pointer_range(make_filter_range(*block, IsaPred<LoadInst>)));
  const auto follow = [&](SmallSetVector<const Value*, 16>& values) {
    for (size_t next = 0; next < values.size(); ++next) {
      for (const User* user : values[next]->users()) {
        if (loop.contains(cast<Instruction>(user))) values.insert(user);
      }
    }
  };
  follow(loaded);
  SmallSetVector<const Value*, 16> carried;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (loaded.contains(&phi)) carried.insert(&phi);
  }
  follow(carried);
  return count_if(carried, IsaPred<LoadInst>);
}

void remarkIfCostly(Instruction& instruction, const Shapes& shapes, Remarks& remarks) {
  if (runsPerLane(instruction, shapes)) {
    if (!instruction.mayWriteToMemory()) return;
    const StringRef what = instruction.isAtomic() ? "an atomic operation" : "a call or volatile access";
    return remarks.missed(kPass, &instruction, what + " runs one work-item at a time");
  }
  if (!isPlainAccess(instruction)) return;
  const StringRef verb = isa<LoadInst>(instruction) ? "load" : "store";
  const AccessPattern pattern = patternOf(instruction, shapes);
  if (pattern == AccessPattern::Scattered) {
    remarks.missed(kPass, &instruction, "each work-item must " + verb + " at an address of its own here");
  } else if (pattern == AccessPattern::Strided && !transposesWell(getLoadStoreType(&instruction))) {
    remarks.missed(kPass, &instruction, "neighbouring work-items may " + verb + " far apart here");
  }
}

}  // namespace

double frequency(const Schedule::Step& step, const LoopInfo& loops) {
  constexpr double kAssumedTrips = 16;
  return step.is_rare ? 0 : std::pow(kAssumedTrips, std::min(loops.getLoopDepth(step.block), 4U));
}

bool diverges(const Loop& loop, const Schedule& schedule) {
  return schedule.stepOf(loop.getHeader()).mask_source == schedule.indexOf(loop.getHeader());
}

bool sharesCacheLines(Instruction& access, const Loop& loop, const Shapes& shapes) {
  if (!isPlainAccess(access)) return false;
  const Value* pointer = getLoadStorePointerOperand(&access);
  const auto rooted = matchRootedAddress(*getLoadStorePointerOperand(&access), access.getDataLayout());
  const int64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  return pointer->getType()->getPointerAddressSpace() == kGlobal && shapes.of(pointer).stride == bytes && bytes <= 16 &&
         !loop.isLoopInvariant(rooted ? rooted->index : pointer);
}

double registersFor(const Instruction& value, const Shapes& shapes, const VectorUnit& unit) {
  return shapes.of(&value).isVarying() ? registersFor(value.getType(), shapes.width(), value.getDataLayout(), unit) : 0;
}

unsigned registersToCarry(const Loop& loop, const VectorUnit& unit) {
  constexpr unsigned kForLoadedValues = 4;
  const bool loads = any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, IsaPred<LoadInst>); });
  return unit.registers - (loads ? kForLoadedValues : 0);
}

double widenedCost(Instruction& instruction, const Shapes& shapes, const VectorUnit& unit) {
  if (isFree(instruction) || isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return 0;
  if (!shapes.of(&instruction).isVarying()) return 1;
  if (runsPerLane(instruction, shapes)) return (ownCost(instruction) + 1) * shapes.width();
  const double registers = registersFor(valueType(instruction), shapes.width(), instruction.getDataLayout(), unit);
  if (isa<LoadInst, StoreInst>(instruction)) return accessCost(instruction, shapes, registers);
  // Before AVX-512, a rotation is two shifts and an or.
  return isRotation(instruction) && !unit.has_mask_registers ? 3 * registers : registers;
}

double scalarCost(Function& region, const VectorUnit& unit) {
  const Schedule schedule(region);
  double total = 0;
  for (const Schedule::Step& step : schedule.steps()) {
    const auto isReal = [](const PHINode& phi) { return phi.getType()->isFPOrFPVectorTy(); };
    if (schedule.loops().isLoopHeader(step.block) && any_of(step.block->phis(), isReal))
      total += frequency(step, schedule.loops()) * kRecurrenceCost;
    if (schedule.loops().isLoopHeader(step.block))
      total += frequency(step, schedule.loops()) * kChaseCost * chasedLoads(*schedule.loops()[step.block]);
    for (const Instruction& instruction : make_filter_range(*step.block, std::not_fn(isFree))) {
      const double registers = registersFor(valueType(instruction), 1, region.getDataLayout(), unit);
      total += frequency(step, schedule.loops()) * ownCost(instruction) * registers;
    }
  }
  return total;
}

double vectorCost(const Shapes& shapes, const VectorUnit& unit, Remarks& remarks) {
  const Schedule& schedule = shapes.schedule();
  double total = 0;
  for (const Schedule::Step& step : schedule.steps()) {
    if (step.is_rare) continue;
    const Loop* loop = schedule.loops()[step.block];
    // Lanes that have left a loop still pay for it.
    const double waste = loop != nullptr && diverges(*loop, schedule) ? 2 : 1;
    for (Instruction& instruction : *step.block) {
      remarkIfCostly(instruction, shapes, remarks);
      // In a grid-stride loop, a work-item on its own would fetch a cache line for every element.
      const double gain =
          loop != nullptr && sharesCacheLines(instruction, *loop, shapes) ? kLineCost * shapes.width() : 0;
      total += frequency(step, schedule.loops()) * (waste * widenedCost(instruction, shapes, unit) - gain);
    }
  }
  return total / shapes.width();
}

double memoryCost(const Shapes& shapes, const VectorUnit& unit) {
  double total = 0;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    for (Instruction& access : *step.block) {
      if (!isPlainAccess(access)) continue;
      const AccessPattern pattern = patternOf(access, shapes);
      const bool is_apart =
          pattern >= AccessPattern::Strided || (pattern == AccessPattern::Same && isa<StoreInst>(access));
      const double together = registersFor(valueType(access), shapes.width(), access.getDataLayout(), unit);
      total += frequency(step, shapes.schedule().loops()) * (is_apart ? 1.25 * shapes.width() : together);
    }
  }
  return total;
}

}  // namespace plumbcl::compiler
