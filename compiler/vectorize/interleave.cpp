#include "compiler/vectorize/interleave.h"

#include <llvm/IR/InstIterator.h>

#include <bit>

#include "compiler/vectorize/cost.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr unsigned kMostVectors = 8;
constexpr double kIssuedPerCycle = 2;

Function& functionOf(const Shapes& shapes) { return *shapes.schedule().steps().front().block->getParent(); }

// The vector registers that a loop holds from one iteration to the next.
double carriedRegisters(const Loop& loop, const Shapes& shapes, const VectorUnit& unit) {
  double registers = 0;
  for (const PHINode& phi : loop.getHeader()->phis()) registers += registersFor(phi, shapes, unit);
  return registers;
}

double carriedRegisters(const Shapes& shapes, const VectorUnit& unit) {
  double most = 0;
  for (const Loop* loop : shapes.schedule().loops().getLoopsInPreorder())
    most = std::max(most, carriedRegisters(*loop, shapes, unit));
  return most;
}

bool isScattered(Instruction& access, const Shapes& shapes) {
  return isPlainAccess(access) && patternOf(access, shapes) >= AccessPattern::Strided;
}

double latencyOf(const Instruction& instruction) {
  if (isa<PHINode, BitCastInst, FreezeInst>(instruction)) return 0;
  const bool is_long = instruction.getType()->isFloatingPointTy() || instruction.getOpcode() == Instruction::Mul;
  return is_long && !isa<SelectInst>(instruction) ? 4 : 1;
}

struct Pace {
  // Cycles for an iteration, if it only waited for the one before, and if it only issued its vector instructions.
  double waiting = 0;
  double issuing = 0;
  // It reads down a column, from which a wider vector takes longer runs.
  bool streams = false;
  // Accesses whose lanes are far apart.
  unsigned scattered = 0;
  // So many vectors have registers.
  unsigned room = kMostVectors;
};

Pace paceOf(const Loop& loop, const Shapes& shapes, const VectorUnit& unit) {
  const double room = registersToCarry(loop, unit) / std::max(carriedRegisters(loop, shapes, unit), 1.0);
  Pace pace{.room = std::bit_floor(std::clamp<unsigned>(room, 1, kMostVectors))};
  DenseMap<const Value*, double> ready;
  for (const PHINode& phi : loop.getHeader()->phis()) ready[&phi] = 0;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    if (!loop.contains(step.block) || step.is_rare) continue;
    for (Instruction& instruction : *step.block) {
      if (!shapes.of(&instruction).isVarying()) {
        ready.erase(&instruction);
        continue;
      }
      pace.issuing += widenedCost(instruction, shapes, unit) / kIssuedPerCycle;
      pace.streams |= sharesCacheLines(instruction, loop, shapes);
      pace.scattered += isScattered(instruction, shapes) ? 1 : 0;
      for (const Value* operand : instruction.operand_values()) {
        if (!ready.contains(operand) || (isa<PHINode>(instruction) && step.block == loop.getHeader())) continue;
        const double time = std::max(ready.lookup(&instruction), ready.lookup(operand) + latencyOf(instruction));
        ready[&instruction] = time;
      }
    }
  }
  for (const PHINode& phi : loop.getHeader()->phis())
    pace.waiting = std::max(pace.waiting, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())));
  return pace;
}

// Of the innermost loop that takes the longest.
Pace paceOfHottestLoop(const Shapes& shapes, const VectorUnit& unit) {
  const Schedule& schedule = shapes.schedule();
  Pace hottest;
  double most = 0;
  for (const Loop* loop : schedule.loops().getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    const Pace pace = paceOf(*loop, shapes, unit);
    const double cycles = frequency(schedule.stepOf(loop->getHeader()), schedule.loops()) * pace.issuing;
    if (cycles <= most) continue;
    most = cycles;
    hottest = pace;
  }
  return hottest;
}

// So many vectors' code fits into the cache of decoded instructions, outside which a processor issues far fewer.
unsigned vectorsThatStayDecoded(const Shapes& shapes, const VectorUnit& unit) {
  // It holds about 4,000, and spills take their share.
  constexpr double kDecodedInstructions = 2800;
  if (!shapes.schedule().loops().empty()) return kMostVectors;
  double length = 1;
  for (const Schedule::Step& step : shapes.schedule().steps()) {
    for (Instruction& instruction : *step.block) length += step.is_rare ? 0 : widenedCost(instruction, shapes, unit);
  }
  return std::bit_floor(std::clamp<unsigned>(kDecodedInstructions / length, 1, kMostVectors));
}

}  // namespace

Interleave chooseInterleave(const Shapes& shapes, const VectorUnit& unit) {
  constexpr size_t kLongRegion = 2000;
  constexpr double kLightLoop = 16;
  const Schedule& schedule = shapes.schedule();
  const auto accessesFrom = [&](AccessPattern pattern) {
    return count_if(instructions(functionOf(shapes)),
                    [&](Instruction& access) { return isPlainAccess(access) && patternOf(access, shapes) >= pattern; });
  };
  const size_t scattered = accessesFrom(AccessPattern::Strided);
  // Shuffles need registers too.
  const size_t shuffled = accessesFrom(AccessPattern::Interleaved);
  const double carried = carriedRegisters(shapes, unit);
  if (functionOf(shapes).getInstructionCount() > kLongRegion || shuffled > 8 || carried > unit.registers / 2.0)
    return {};
  // The longest-running lane sets the time of a divergent loop, and more lanes make that longer.
  if (any_of(schedule.loops().getLoopsInPreorder(), [&](const Loop* loop) { return diverges(*loop, schedule); }))
    return {2};

  const Pace pace = paceOfHottestLoop(shapes, unit);
  const unsigned for_free =
      std::bit_floor(std::clamp<unsigned>(pace.waiting / std::max(pace.issuing, 0.5), 1, pace.room));
  if (pace.streams && scattered <= 1 && pace.issuing <= kLightLoop && carried <= 2) return {kMostVectors, for_free};
  const bool gathers = pace.issuing != 0 ? pace.scattered != 0 : scattered != 0;
  const unsigned usual = gathers || carried > unit.registers / 5.0 ? 2 : 4;
  return {std::min(std::clamp(usual, for_free, pace.room), vectorsThatStayDecoded(shapes, unit)), for_free};
}

unsigned chooseTileRows(const Shapes& shapes, const VectorUnit& unit, unsigned width) {
  constexpr size_t kLongRegion = 400;
  constexpr unsigned kMostRows = 4;
  if (functionOf(shapes).getInstructionCount() > kLongRegion) return 1;
  const double per_row = std::max(carriedRegisters(shapes, unit), 1.0) * width / shapes.width();
  return std::bit_floor(std::clamp<unsigned>(unit.registers / 2.0 / per_row, 1, kMostRows));
}

}  // namespace plumbcl::compiler
