#include "compiler/analysis/shapes.h"

#include "compiler/analysis/shape_rules.h"
#include "compiler/analysis/speculation.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {

bool leavesTrace(const Instruction& instruction) {
  return instruction.mayWriteToMemory() && !calledPrimitive(instruction);
}

Shapes::Shapes(Function& function, ArrayRef<Shape> parameters, Options options)
    : options_(options), schedule_(function), follows_write_(schedule_.steps().size(), !options.speculate) {
  for (const Argument& parameter : function.args()) shapes_[&parameter] = parameters[parameter.getArgNo()];
  // Phis, divergence and follows_write_ only ever get worse, and all else is a function of them.
  for (bool changed = true; changed;) {
    while (spreadWrites()) {
    }
    changed = false;
    for (unsigned index = 0; index < schedule_.steps().size(); ++index) changed |= visit(index);
    schedule_.update();
  }
}

Shape Shapes::of(const Value* value) const {
  return isa<Instruction, Argument>(value) ? shapes_.lookup(value) : Shape::uniform();
}

bool Shapes::visit(unsigned index) {
  const Schedule::Step& step = schedule_.steps()[index];
  bool changed = false;
  bool may_speculate = !follows_write_[index];
  for (const Instruction& instruction : *step.block) {
    speculated_.erase(&instruction);
    Shape shape;
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      shape = of(phi).join(shapeOfPhi(*phi, step.blends));
    } else if (shape = provenShape(instruction, *this);
               may_speculate && (shape.isVarying() || (isa<SelectInst>(instruction) && !shape.stride))) {
      if (const Shape likely = likelyShape(instruction, *this); !likely.isVarying()) {
        shape = likely;
        speculated_.insert(&instruction);
      }
    }
    changed |= std::exchange(shapes_[&instruction], shape) != shape;
    may_speculate &= !leavesTrace(instruction);
  }
  const auto* branch = dyn_cast<BranchInst>(step.block->getTerminator());
  if (branch != nullptr && branch->isConditional() && !of(branch->getCondition()).isUniform()) {
    changed |= schedule_.setDivergent(index);
  }
  return changed;
}

Shape Shapes::shapeOfPhi(const PHINode& phi, bool blends) const {
  if (blends) return Shape::varying();
  Shape shape;
  for (const Value* incoming : phi.incoming_values()) shape = shape.join(of(incoming));
  return shape;
}

// Follows the schedule rather than the branches: both sides of a divergent branch run, one after the other.
bool Shapes::spreadWrites() {
  bool changed = false;
  for (unsigned index = 0; index < follows_write_.size(); ++index) {
    if (!follows_write_[index] && none_of(*schedule_.steps()[index].block, leavesTrace)) continue;
    schedule_.forEachOutcome(index, [&](ArrayRef<BasicBlock*> targets) {
      const std::optional<unsigned> next = schedule_.next(index, targets);
      if (next && !follows_write_[*next]) changed = follows_write_[*next] = true;
    });
  }
  return changed;
}

}  // namespace plumbcl::compiler
