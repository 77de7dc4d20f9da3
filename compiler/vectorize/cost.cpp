#include "compiler/vectorize/cost.h"

#include <bit>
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

double frequency(const Schedule::Step& step, const LoopInfo& loops) {
  constexpr double kAssumedTrips = 16;
  return step.is_rare ? 0 : std::pow(kAssumedTrips, std::min(loops.getLoopDepth(step.block), 4U));
}

bool diverges(const Loop& loop, const Schedule& schedule) {
  return schedule.stepOf(loop.getHeader()).mask_source == schedule.indexOf(loop.getHeader());
}

bool isFree(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst, ExtractValueInst, TruncInst,
             ZExtInst, SExtInst>(instruction) ||
         (instruction.isTerminator() && instruction.getNumSuccessors() < 2);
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

double accessCost(Instruction& access, const Shapes& shapes, double registers, Remarks& remarks) {
  Type* type = getLoadStoreType(&access);
  const StringRef verb = isa<LoadInst>(access) ? "load" : "store";
  const double pieces =
      transposesWell(type) ? std::ceil(type->getPrimitiveSizeInBits() / 128.0) * 2 : componentTypes(type).size();
  switch (patternOf(access, shapes)) {
    case AccessPattern::Same:
    case AccessPattern::Consecutive: return registers;
    case AccessPattern::Reversed:
    case AccessPattern::Interleaved: return 4 * registers;
    case AccessPattern::Strided:
      if (!transposesWell(type))
        remarks.missed(kPass, &access, "neighbouring work-items may " + verb + " far apart here");
      return 1.25 * pieces * shapes.width();
    case AccessPattern::Scattered:
      remarks.missed(kPass, &access, "each work-item must " + verb + " at an address of its own here");
      return 2 * pieces * shapes.width();
  }
  llvm_unreachable("every pattern is handled");
}

double widenedCost(Instruction& instruction, const Shapes& shapes, const VectorUnit& unit, Remarks& remarks) {
  if (isFree(instruction) || isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return 0;
  if (!shapes.of(&instruction).isVarying()) return 1;
  if (runsPerLane(instruction, shapes)) {
    if (instruction.mayWriteToMemory()) {
      remarks.missed(kPass, &instruction,
                     Twine(instruction.isAtomic() ? "an atomic operation" : "a call or volatile access") +
                         " runs one work-item at a time");
    }
    return (ownCost(instruction) + 1) * shapes.width();
  }
  const double registers = registersFor(valueType(instruction), shapes.width(), instruction.getDataLayout(), unit);
  return isa<LoadInst, StoreInst>(instruction) ? accessCost(instruction, shapes, registers, remarks) : registers;
}

// In a grid-stride loop, a work-item on its own would fetch a cache line for every element.
bool sharesCacheLines(Instruction& access, const Loop& loop, const Shapes& shapes) {
  if (!isPlainAccess(access)) return false;
  const Value* pointer = getLoadStorePointerOperand(&access);
  const auto rooted = matchRootedAddress(*getLoadStorePointerOperand(&access), access.getDataLayout());
  const int64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  return pointer->getType()->getPointerAddressSpace() == kGlobal && shapes.of(pointer).stride == bytes && bytes <= 16 &&
         !loop.isLoopInvariant(rooted ? rooted->index : pointer);
}

// The most vector registers that a loop holds from one iteration to the next.
double carriedRegisters(const Shapes& shapes, const VectorUnit& unit) {
  double most = 0;
  for (const Loop* loop : shapes.schedule().loops().getLoopsInPreorder()) {
    double registers = 0;
    for (const PHINode& phi : loop->getHeader()->phis()) {
      if (shapes.of(&phi).isVarying())
        registers += registersFor(phi.getType(), shapes.width(), phi.getDataLayout(), unit);
    }
    most = std::max(most, registers);
  }
  return most;
}

size_t sizeOf(const Schedule& schedule) { return schedule.steps().front().block->getParent()->getInstructionCount(); }

}  // namespace

double scalarCost(Function& region, const VectorUnit& unit) {
  const Schedule schedule(region);
  double total = 0;
  for (const Schedule::Step& step : schedule.steps()) {
    const auto isReal = [](const PHINode& phi) { return phi.getType()->isFPOrFPVectorTy(); };
    if (schedule.loops().isLoopHeader(step.block) && any_of(step.block->phis(), isReal))
      total += frequency(step, schedule.loops()) * kRecurrenceCost;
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
      const double gain =
          loop != nullptr && sharesCacheLines(instruction, *loop, shapes) ? kLineCost * shapes.width() : 0;
      total += frequency(step, schedule.loops()) * (waste * widenedCost(instruction, shapes, unit, remarks) - gain);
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

unsigned chooseInterleave(const Shapes& shapes, const VectorUnit& unit) {
  constexpr size_t kLongRegion = 2000;
  const Schedule& schedule = shapes.schedule();
  size_t scattered = 0;
  for (const Schedule::Step& step : schedule.steps()) {
    scattered += count_if(*step.block, [&](Instruction& access) {
      return isPlainAccess(access) && patternOf(access, shapes) >= AccessPattern::Strided;
    });
  }
  const double carried = carriedRegisters(shapes, unit);
  if (sizeOf(schedule) > kLongRegion || scattered > 8 || carried > unit.registers / 2.0) return 1;
  // The longest-running lane sets the time of a divergent loop, and more lanes make that longer.
  const bool thins_out =
      any_of(schedule.loops().getLoopsInPreorder(), [&](const Loop* loop) { return diverges(*loop, schedule); });
  return thins_out || scattered != 0 || carried > unit.registers / 5.0 ? 2 : 4;
}

unsigned chooseTileRows(const Shapes& shapes, const VectorUnit& unit, unsigned width) {
  constexpr size_t kLongRegion = 400;
  constexpr unsigned kMostRows = 4;
  if (sizeOf(shapes.schedule()) > kLongRegion) return 1;
  const double per_row = std::max(carriedRegisters(shapes, unit), 1.0) * width / shapes.width();
  return std::bit_floor(std::clamp<unsigned>(unit.registers / 2.0 / per_row, 1, kMostRows));
}

}  // namespace plumbcl::compiler
