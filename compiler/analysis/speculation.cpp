#include "compiler/analysis/speculation.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "compiler/analysis/shape_rules.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kLikelyUniform = "plumb.likely_uniform";

bool decidesExit(const Value& condition, const Loop& loop, unsigned depth = 0) {
  return any_of(condition.users(), [&](const User* user) {
    const auto* instruction = cast<Instruction>(user);
    if (!loop.contains(instruction)) return false;
    if (isa<BranchInst>(instruction)) return loop.isLoopExiting(instruction->getParent());
    return depth < 3 && instruction->getType()->isIntegerTy(1) && decidesExit(*instruction, loop, depth + 1);
  });
}

bool takesLongSteps(const Value* counter, uint64_t span) {
  const Value* previous = nullptr;
  const Value* step = nullptr;
  if (!match(counter, m_ZExtOrSExtOrSelf(m_Add(m_Value(previous), m_Value(step))))) return false;
  if (!isa<PHINode>(previous)) std::swap(previous, step);
  if (!isa<PHINode>(previous)) return false;
  const auto* known = dyn_cast<ConstantInt>(step);
  return known == nullptr || known->getValue().abs().uge(span);
}

// In `for (j = 0; j < n; ++j) if (j != id)` and `for (j = id; j < n; ++j)`, the loop carries the boundary through
// every vector sooner or later.
bool loopSweepsBoundary(const Instruction& instruction, const Value* affine, const Value* bound, uint64_t span,
                        const LoopInfo& loops) {
  for (const Loop* loop = loops[instruction.getParent()]; loop != nullptr; loop = loop->getParentLoop()) {
    if (!loop->isLoopInvariant(bound)) return true;
    if (!loop->isLoopInvariant(affine) && decidesExit(instruction, *loop) && !takesLongSteps(affine, span)) return true;
  }
  return false;
}

// `other` is the right operand, and null when it is known only at run time.
Shape likelyArithmetic(unsigned opcode, const Shape& left, const ConstantInt* other, uint64_t span) {
  const Shape kept = Shape::affine(left.stride);
  const uint64_t period = std::bit_ceil(span);
  const uint64_t known = other != nullptr ? other->getZExtValue() : 0;
  const auto provided = [&](bool promising, const Shape& shape) {
    return other == nullptr || promising ? shape : Shape::varying();
  };
  switch (opcode) {
    case Instruction::UDiv:
    case Instruction::SDiv: return provided(known % span == 0 || known >= 8 * span, Shape::uniform());
    case Instruction::URem:
    case Instruction::SRem: return provided(known % span == 0 || known >= 8 * span, kept);
    case Instruction::LShr:
    case Instruction::AShr: return provided(known >= Log2_64(period), Shape::uniform());
    case Instruction::Or:
    case Instruction::Xor: return provided(known % period == 0, kept);
    case Instruction::And:
      if (other == nullptr) return Shape::affine(std::nullopt);
      return known % period == 0 ? Shape::uniform() : provided(known % period == period - 1, kept);
    default: return Shape::varying();
  }
}

// For an instruction with an operand whose stride is small and known.
Shape likelyAffineShape(const Instruction& instruction, const Shapes& shapes) {
  if (isa<SExtInst, ZExtInst>(instruction) && !instruction.getType()->isIntegerTy(64)) return Shape::varying();
  if (!isa<SExtInst, ZExtInst, ICmpInst, MinMaxIntrinsic, BinaryOperator>(instruction)) return Shape::varying();
  const unsigned index = isa<CastInst>(instruction) ? 0 : guessedOperand(instruction, shapes);
  const Value* affine = instruction.getOperand(index);
  const Shape shape = shapes.of(affine);
  if (!shape.hasConstantStride() || *shape.stride > kSmallStride || *shape.stride < -kSmallStride)
    return Shape::varying();
  if (!affine->getType()->isIntegerTy(32) && !affine->getType()->isIntegerTy(64)) return Shape::varying();
  if (isa<CastInst>(instruction)) return shape;

  const Value* other = instruction.getOperand(1 - index);
  if (isa<ICmpInst>(instruction) && shapes.of(other).stride == shape.stride) return Shape::uniform();
  if (!shapes.of(other).isUniform()) return Shape::varying();
  const uint64_t span = std::abs(*shape.stride) * shapes.width();
  if (isa<BinaryOperator>(instruction)) {
    // A loop that tries one divisor or mask after another comes to one that is too small.
    const Loop* loop = shapes.schedule().loops()[instruction.getParent()];
    if ((index != 0 && !instruction.isCommutative()) || (loop != nullptr && !loop->isLoopInvariant(other)))
      return Shape::varying();
    return likelyArithmetic(instruction.getOpcode(), shape, dyn_cast<ConstantInt>(other), span);
  }
  if (loopSweepsBoundary(instruction, affine, other, span, shapes.schedule().loops())) return Shape::varying();
  return isa<ICmpInst>(instruction) ? Shape::uniform() : shape;
}

bool isGuessed(const Value* value, const Shapes& shapes) {
  return isa<Instruction>(value) && shapes.isSpeculated(*cast<Instruction>(value));
}

}  // namespace

bool feedsAddress(const Value& value, unsigned depth) {
  constexpr unsigned kMostDepth = 6;
  return depth < kMostDepth && any_of(
                                   value.users(),
                                   [&](const User* user) {
                                     if (isa<GetElementPtrInst>(user)) return true;
                                     return isa<BinaryOperator, CastInst, SelectInst, MinMaxIntrinsic>(user) &&
                                            user->getType()->isIntegerTy() && feedsAddress(*user, depth + 1);
                                   });
}

const Value* likelyChoice(const SelectInst& choice, const Shapes& shapes) {
  const Value* taken = choice.getTrueValue();
  const Value* other = choice.getFalseValue();
  const std::optional<int64_t> taken_stride = shapes.of(taken).stride;
  const std::optional<int64_t> other_stride = shapes.of(other).stride;
  if (!shapes.of(choice.getCondition()).isUniform() || !taken_stride || !other_stride || taken_stride == other_stride)
    return nullptr;
  if (match(choice.getCondition(), m_ICmp(m_Value(), m_AllOnes()))) {
    for (const Value* side : {taken, other}) {
      if (match(side, m_SDiv(m_Value(), m_Value())) && isGuessed(side, shapes)) return side;
    }
  }
  if (!isGuessed(choice.getCondition(), shapes) || !feedsAddress(choice)) return nullptr;
  return other_stride == 0 || (taken_stride != 0 && taken_stride > other_stride) ? taken : other;
}

unsigned guessedOperand(const Instruction& instruction, const Shapes& shapes) {
  return shapes.of(instruction.getOperand(0)).isAffine() ? 0 : 1;
}

bool changesSteadily(const Value& value, const Shapes& shapes, unsigned depth) {
  constexpr unsigned kMostDepth = 8;
  if (!shapes.of(&value).isVarying()) return true;
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (instruction == nullptr || depth == kMostDepth) return false;
  const bool is_steady = isa<SExtInst, ZExtInst, TruncInst, MinMaxIntrinsic>(value) || isAddition(value) ||
                         is_contained({Instruction::Sub, Instruction::Mul, Instruction::Shl}, instruction->getOpcode());
  return is_steady && all_of(instruction->operand_values(),
                             [&](const Value* operand) { return changesSteadily(*operand, shapes, depth + 1); });
}

void guessUniform(Instruction& instruction) {
  instruction.setMetadata(kLikelyUniform, MDNode::get(instruction.getContext(), {}));
}

bool guessesAgreement(const Instruction& instruction, const Shapes& shapes) {
  if (instruction.hasMetadata(kLikelyUniform)) return true;
  const auto* test = dyn_cast<ICmpInst>(&instruction);
  return test != nullptr && test->isRelational() && test->getOperand(0)->getType()->isIntegerTy() &&
         shapes.schedule().loops()[test->getParent()] == nullptr && likelyAffineShape(*test, shapes).isVarying() &&
         all_of(test->operand_values(), [&](const Value* operand) { return changesSteadily(*operand, shapes); });
}

Shape likelyShape(const Instruction& instruction, const Shapes& shapes) {
  if (const auto* choice = dyn_cast<SelectInst>(&instruction);
      choice != nullptr && !guessesAgreement(*choice, shapes)) {
    const Value* likely = likelyChoice(*choice, shapes);
    return likely != nullptr ? shapes.of(likely) : Shape::varying();
  }
  return guessesAgreement(instruction, shapes) ? Shape::uniform() : likelyAffineShape(instruction, shapes);
}

}  // namespace plumbcl::compiler
