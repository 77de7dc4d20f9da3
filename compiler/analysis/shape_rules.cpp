#include "compiler/analysis/shape_rules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <bit>

#include "compiler/primitives.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

using Stride = std::optional<int64_t>;

Stride sum(Stride a, Stride b) { return a && b ? Stride(static_cast<uint64_t>(*a) + *b) : std::nullopt; }
Stride product(Stride a, uint64_t factor) { return a ? Stride(*a * factor) : std::nullopt; }

// The rules for an instruction with no varying operand and at least one affine one.
class AffineRules {
 public:
  AffineRules(const Instruction& instruction, const Shapes& shapes) : instruction_(instruction), shapes_(shapes) {}

  Shape apply() const {
    if (isAddition(instruction_)) return result(sum(shape(0).stride, shape(1).stride), std::min(zeros(0), zeros(1)));
    switch (instruction_.getOpcode()) {
      case Instruction::Sub:
        return result(sum(shape(0).stride, product(shape(1).stride, -1)), std::min(zeros(0), zeros(1)));
      case Instruction::Mul: return shape(1).isUniform() ? multiply(0, 1) : multiply(1, 0);
      case Instruction::Shl: return shiftLeft();
      case Instruction::Trunc:
      case Instruction::Freeze:
      case Instruction::AddrSpaceCast:
      case Instruction::PtrToInt: return result(shape(0).stride, zeros(0));
      case Instruction::SExt:
      case Instruction::ZExt: return extend();
      case Instruction::GetElementPtr: return address();
      case Instruction::Select: return shape(1).join(shape(2));
      case Instruction::ICmp: return compare();
      default: return match(&instruction_, m_Not(m_Value())) ? result(product(shape(0).stride, -1), 0) : onLaneBits();
    }
  }

 private:
  const Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  Shape shape(unsigned index) const { return shapes_.of(operand(index)); }

  unsigned zeros(unsigned index) const {
    if (!shape(index).isUniform()) return shape(index).zeros;
    return computeKnownBits(operand(index), instruction_.getDataLayout()).countMinTrailingZeros();
  }

  std::optional<uint64_t> constant(unsigned index) const {
    const auto* value = dyn_cast<ConstantInt>(operand(index));
    return value != nullptr ? value->getValue().tryZExtValue() : std::nullopt;
  }

  Shape result(Stride stride, unsigned zeros) const {
    const Type* type = instruction_.getType();
    const unsigned bits = type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
    if (bits < 8 || bits > 64) return Shape::varying();
    return Shape::affine(stride ? Stride(SignExtend64(*stride, bits)) : std::nullopt, std::min(zeros, bits));
  }

  Shape multiply(unsigned affine, unsigned factor) const {
    if (!shape(factor).isUniform()) return Shape::varying();
    const std::optional<uint64_t> known = constant(factor);
    return result(known ? product(shape(affine).stride, *known) : std::nullopt, zeros(affine) + zeros(factor));
  }

  Shape shiftLeft() const {
    if (!shape(1).isUniform()) return Shape::varying();
    const std::optional<uint64_t> count = constant(1);
    if (!count || *count >= 64) return result(std::nullopt, zeros(0));
    return result(product(shape(0).stride, uint64_t{1} << *count), zeros(0) + *count);
  }

  // The active lanes must stay clear of the ends of the signed range. The base, which may belong to an inactive lane,
  // is then inside it too, and is sign-extended whichever extension the lanes have.
  Shape extend() const {
    const unsigned bits = operand(0)->getType()->getIntegerBitWidth();
    const Stride stride = shape(0).stride;
    if (bits != 32 || !stride || *stride > kSmallStride || *stride < -kSmallStride) return Shape::varying();
    const ConstantRange range = computeConstantRangeIncludingKnownBits(operand(0), /*ForSigned=*/true,
                                                                       SimplifyQuery(instruction_.getDataLayout()));
    const int64_t reach = std::abs(*stride) * shapes_.width();
    const int64_t lowest = isa<ZExtInst>(instruction_) ? 0 : INT32_MIN + reach;
    const bool clear =
        range.getSignedMin().getSExtValue() >= lowest && range.getSignedMax().getSExtValue() <= INT32_MAX - reach;
    return clear ? result(stride, zeros(0)) : Shape::varying();
  }

  // A 32-bit index is one that rootAddresses() has shown not to wrap near the active lanes.
  Shape address() const {
    Stride stride = shape(0).stride;
    for (auto index = gep_type_begin(&instruction_); index != gep_type_end(&instruction_); ++index) {
      const Shape step = shapes_.of(index.getOperand());
      if (step.isUniform()) continue;
      const Stride bytes = product(step.stride, index.getSequentialElementStride(instruction_.getDataLayout()));
      const bool small = bytes && *bytes <= kSmallStride && *bytes >= -kSmallStride;
      if (!small && !index.getOperand()->getType()->isIntegerTy(64)) return Shape::varying();
      stride = sum(stride, bytes);
    }
    return result(stride, 0);
  }

  // With a power-of-two stride and an aligned base, the lane number is a field of bits in operand 0.
  std::optional<uint64_t> laneBits() const {
    const Stride stride = shape(0).stride;
    if (!shape(1).isUniform() || !stride || *stride > kSmallStride || !isPowerOf2_64(*stride) || *stride < 0) return {};
    const uint64_t span = *stride * shapes_.width();
    const unsigned needed = Log2_64(span);
    if (zeros(0) < needed || needed >= operand(0)->getType()->getScalarSizeInBits()) return {};
    return span - *stride;
  }

  Shape compare() const {
    const auto& comparison = cast<ICmpInst>(instruction_);
    if (comparison.isEquality() && shape(0).stride && shape(0).stride == shape(1).stride) return Shape::uniform();
    const std::optional<uint64_t> field = laneBits();
    const std::optional<uint64_t> bound = constant(1);
    if (comparison.isEquality() || !field || !bound) return Shape::varying();
    const bool inclusive = ICmpInst::isGT(comparison.getPredicate()) || ICmpInst::isLE(comparison.getPredicate());
    return (*bound + (inclusive ? 1 : 0)) % std::bit_ceil(*field + 1) == 0 ? Shape::uniform() : Shape::varying();
  }

  Shape onLaneBits() const {
    const std::optional<uint64_t> field = isa<BinaryOperator>(instruction_) ? laneBits() : std::nullopt;
    const std::optional<uint64_t> other = field ? constant(1) : std::nullopt;
    if (!other) return Shape::varying();
    const uint64_t span = std::bit_ceil(*field + 1);
    const Shape kept = Shape::affine(shape(0).stride, Log2_64(span));
    switch (instruction_.getOpcode()) {
      case Instruction::And:
        if ((*other & *field) == *field) return shape(0);
        return (*other & *field) == 0 ? Shape::uniform() : Shape::varying();
      case Instruction::Or:
      case Instruction::Xor: return *other % span == 0 ? kept : Shape::varying();
      case Instruction::LShr:
      case Instruction::AShr: return *other >= Log2_64(span) ? Shape::uniform() : Shape::varying();
      case Instruction::UDiv: return *other % span == 0 ? Shape::uniform() : Shape::varying();
      case Instruction::URem: return *other % span == 0 ? kept : Shape::varying();
      default: return Shape::varying();
    }
  }

  const Instruction& instruction_;
  const Shapes& shapes_;
};

}  // namespace

bool isAddition(const Value& value) { return match(&value, m_AddLike(m_Value(), m_Value())); }

Shape provenShape(const Instruction& instruction, const Shapes& shapes) {
  if (const std::optional<Primitive> primitive = calledPrimitive(instruction)) {
    const bool differs = primitive == Primitive::SubGroupShuffle && !shapes.of(instruction.getOperand(1)).isUniform();
    return differs || shapes.width() == 0 ? Shape::varying() : Shape::uniform();
  }
  // Each work-item must have its own effect and, from memory that others may be changing, its own answer.
  if (instruction.mayWriteToMemory() || instruction.isAtomic()) return Shape::varying();
  if (shapes.loadsVary() && instruction.mayReadFromMemory()) return Shape::varying();
  bool uniform = true;
  for (const Value* operand : instruction.operands()) {
    if (shapes.of(operand).isVarying()) return Shape::varying();
    uniform &= shapes.of(operand).isUniform();
  }
  return uniform ? Shape::uniform() : AffineRules(instruction, shapes).apply();
}

}  // namespace plumbcl::compiler
