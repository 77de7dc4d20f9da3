// A work-item's value as held by a vector of work-items, and the operations on lanes that widening is built from.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/ir_utilities.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

struct Lanes {
  // A uniform value, or the base of an affine one.
  llvm::Value* base = nullptr;
  // Set for an affine value. It has the base's type, or 64 bits for a pointer.
  llvm::Value* stride = nullptr;
  // A varying value: one vector across the lanes for each scalar in its type. A float4 has four.
  Values components;

  static Lanes varying(Values components) { return {.components = std::move(components)}; }
};

// The scalars that make up a type, in the order of Lanes::components.
llvm::SmallVector<llvm::Type*, 4> componentTypes(llvm::Type* type);

class LaneBuilder : public llvm::IRBuilder<> {
 public:
  LaneBuilder(llvm::BasicBlock* block, const Shapes& shapes, const VectorUnit& unit)
      : IRBuilder(block), shapes(shapes), unit(unit), width(shapes.width()) {}

  const Shapes& shapes;
  const VectorUnit& unit;
  const unsigned width;
  // The active lanes.
  llvm::Value* mask = nullptr;
  // A store within a margin may be a load, a select and a store of the whole vector.
  bool may_blend_stores = true;
  unsigned prefetch_ahead = 0;

  // These take values of the scalar function.
  void define(const llvm::Value& scalar, Lanes lanes) { values_[&scalar] = std::move(lanes); }
  Lanes lanesOf(llvm::Value* scalar) const;
  llvm::Value* baseOf(llvm::Value* scalar) const { return lanesOf(scalar).base; }
  // Zero for a uniform value.
  llvm::Value* strideOf(llvm::Value* scalar);
  Values componentsOf(llvm::Value* scalar);
  llvm::Value* vectorOf(llvm::Value* scalar) { return componentsOf(scalar).front(); }
  // The same, with pointers as integers.
  llvm::Value* numbersOf(llvm::Value* scalar) { return asNumbers(vectorOf(scalar)); }
  llvm::Value* asNumbers(llvm::Value* vector);

  llvm::FixedVectorType* wide(llvm::Type* scalar) const { return llvm::FixedVectorType::get(scalar, width); }
  llvm::Value* splat(llvm::Value* value) { return CreateVectorSplat(width, value); }
  // base + lane * stride, for a 32-bit `lane`.
  llvm::Value* affineAt(const Lanes& lanes, llvm::Value* lane);

  // Every lane of a vector, for use in general registers.
  llvm::SmallVector<llvm::Value*> scalarsOf(llvm::Value* vector);

  bool allActive() const;
  llvm::Value* bitsOf(llvm::Value* lanes) { return CreateBitCast(lanes, getIntNTy(width)); }
  llvm::Value* any(llvm::Value* lanes) { return CreateIsNotNull(bitsOf(lanes)); }
  llvm::Value* all(llvm::Value* lanes);
  // Inactive lanes of `condition` may hold anything, even poison.
  llvm::Value* whereActive(llvm::Value* condition);
  // These need at least one active lane.
  llvm::Value* firstActive();
  llvm::Value* lastActive();

  // Emits `full` for when all lanes are active, as it finds `mask`, and `partial` for when they are not.
  Values ifAllActive(llvm::function_ref<Values()> full, llvm::function_ref<Values()> partial);

  // Runs a copy of the scalar instruction for each active lane in turn.
  Values replicate(llvm::Instruction& scalar);

  // Between a value and its components.
  Values takeApart(llvm::Value* value);
  llvm::Value* putTogether(llvm::Type* type, llvm::ArrayRef<llvm::Value*> components);

 private:
  llvm::Value* spill(llvm::Value* vector, bool is_volatile);
  Values replicateUnrolled(llvm::Instruction& scalar);
  Values replicateInLoop(llvm::Instruction& scalar);
  llvm::Value* copyForLane(llvm::Instruction& scalar, llvm::Value* lane,
                           llvm::function_ref<Values(unsigned operand)> componentsInLane);

  llvm::DenseMap<const llvm::Value*, Lanes> values_;
};

}  // namespace plumbcl::compiler
