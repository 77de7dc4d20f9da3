#include "compiler/vectorize/fission.h"

#include <llvm/ADT/SetVector.h>

#include <cmath>

#include "compiler/ir_utilities.h"
#include "compiler/vectorize/cost.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "split-loops";
// A sum on the stack is loaded and stored at every step.
constexpr double kSpillCost = 2;

using Slice = SmallSetVector<Instruction*, 32>;

// Adds all that the slice's members from `next` on are computed from within the loop.
void close(Slice& slice, size_t next, const Loop& loop) {
  for (; next < slice.size(); ++next) {
    for (Value* operand : slice[next]->operand_values()) {
      if (auto* instruction = dyn_cast<Instruction>(operand); instruction != nullptr && loop.contains(instruction))
        slice.insert(instruction);
    }
  }
}

class Fission {
 public:
  Fission(Loop& loop, const Shapes& shapes, const VectorUnit& unit) : loop_(loop), shapes_(shapes), unit_(unit) {}

  // Returns whether splitting pays.
  bool plan() {
    Slice whole;
    for (BasicBlock* block : loop_.blocks()) whole.insert_range(make_pointer_range(*block));
    if (any_of(whole, std::mem_fn(&Instruction::mayHaveSideEffects))) return false;
    const double room = registersToCarry(loop_, unit_);
    const double carried = registersOf(whole);
    if (carried <= room) return false;

    const double share = carried / std::ceil(carried / room);
    for (PHINode& result : loop_.getExitBlock()->phis()) {
      auto* value = dyn_cast<Instruction>(result.getIncomingValue(0));
      if (value == nullptr || !loop_.contains(value)) continue;
      if (parts_.empty() || !tryAdd(parts_.back(), result, share)) {
        if (!tryAdd(parts_.emplace_back(), result, unit_.registers)) return false;
      }
    }
    double cost = 0;
    for (const Part& part : parts_) cost += costOf(part.slice);
    return parts_.size() > 1 && cost < costOf(whole) + kSpillCost * carried;
  }

  void apply() {
    BasicBlock* before = loop_.getLoopPreheader();
    BasicBlock* exit = loop_.getExitBlock();
    for (const Part& part : drop_end(parts_)) {
      ValueToValueMapTy copies;
      BasicBlock* after = BasicBlock::Create(exit->getContext(), "", exit->getParent());
      BranchInst::Create(loop_.getHeader(), after);
      copies[exit] = after;
      before->getTerminator()->setSuccessor(0, cloneBlocks(loop_.getBlocks(), copies).front());
      loop_.getHeader()->replacePhiUsesWith(before, after);
      for (PHINode* result : part.results) result->setIncomingValue(0, copies[result->getIncomingValue(0)]);
      before = after;
    }
  }

  size_t passes() const { return parts_.size(); }

 private:
  struct Part {
    Slice slice;
    SmallVector<PHINode*> results;
  };

  bool tryAdd(Part& part, PHINode& result, double room) const {
    Slice grown = part.slice;
    grown.insert(cast<Instruction>(result.getIncomingValue(0)));
    close(grown, part.slice.size(), loop_);
    if (registersOf(grown) > std::max(room, registersOf(part.slice))) return false;
    part.slice = std::move(grown);
    part.results.push_back(&result);
    return true;
  }

  double registersOf(const Slice& slice) const {
    double registers = 0;
    for (PHINode& phi : loop_.getHeader()->phis())
      registers += slice.contains(&phi) ? registersFor(phi, shapes_, unit_) : 0;
    return registers;
  }

  double costOf(const Slice& slice) const {
    double cost = 0;
    for (Instruction* instruction : slice) cost += widenedCost(*instruction, shapes_, unit_);
    return cost;
  }

  Loop& loop_;
  const Shapes& shapes_;
  const VectorUnit& unit_;
  SmallVector<Part, 4> parts_;
};

}  // namespace

bool splitCrowdedLoops(const Shapes& shapes, const VectorUnit& unit, Remarks& remarks) {
  if (!remarks.enabled(kPass)) return false;
  const Schedule& schedule = shapes.schedule();
  SmallVector<Fission, 1> planned;
  for (Loop* loop : schedule.loops().getLoopsInPreorder()) {
    // One block and its latch.
    BasicBlock* body = loop->getHeader();
    if (loop->getNumBlocks() > 2 || loop->getExitingBlock() != body || schedule.stepOf(body).branch_diverges) continue;
    Fission fission(*loop, shapes, unit);
    if (!fission.plan()) continue;
    remarks.applied(kPass, body->getTerminator(),
                    "runs " + Twine(fission.passes()) + " times, to keep its sums in registers");
    planned.push_back(std::move(fission));
  }
  for (Fission& fission : planned) fission.apply();
  return !planned.empty();
}

}  // namespace plumbcl::compiler
