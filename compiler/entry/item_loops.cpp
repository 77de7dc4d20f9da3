#include "compiler/entry/item_loops.h"

#include "compiler/ir_utilities.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

class ItemLoops {
 public:
  ItemLoops(IRBuilderBase& builder, const RegionCode& code, const ItemBox& box, ItemFilter filter,
            const Signature& signature, const GroupLayout& layout)
      : builder_(builder), code_(code), box_(box), filter_(filter), signature_(signature), layout_(layout) {
    ids_.fill(builder.getInt32(0));
  }

  void emit() {
    if (code_.spans_rows) {
      length_ = limit_ = builder_.CreateMul(builder_.CreateMul(box_.size[0], box_.size[1]), box_.size[2]);
      return emitRow();
    }
    length_ = limit_ = box_.size[layout_.dimension];
    if (code_.active_items != nullptr) {
      limit_ =
          minimum(builder_, length_,
                  builder_.CreateCall(code_.active_items, arguments(*code_.active_items, builder_.getInt32(0), 1)));
    }
    emitRows(3);
  }

 private:
  Value* plus(Value* value, unsigned amount) {
    return builder_.CreateAdd(value, builder_.getInt32(amount), "", true, true);
  }

  bool goesDownColumns() const { return code_.tile_rows != 0 || layout_.in_columns; }

  // Loops over the fastest `count` dimensions, apart from those that emitRow() covers.
  void emitRows(unsigned count) {
    if (count == (goesDownColumns() ? 2 : 1)) return emitRow();
    const unsigned dimension = layout_.order()[count - 1];
    if (box_.size[dimension] == builder_.getInt32(1)) return emitRows(count - 1);
    emitLoop(builder_, builder_.getInt32(0), box_.size[dimension], [&](Value* id) {
      ids_[dimension] = id;
      emitRows(count - 1);
      return plus(id, 1);
    });
  }

  // At least one vector runs even when `limit_` is zero, so that the shared values get written.
  void emitRow() {
    BranchInst* repeat = emitLoop(builder_, builder_.getInt32(0), limit_, [&](Value* position) {
      goesDownColumns() ? runColumn(position) : runStep(position);
      return plus(position, code_.width());
    });
    describe(*repeat);
  }

  void runStep(Value* position) {
    if (code_.full.function == nullptr) return runPartial(position);
    Value* done = runWhole(code_.full, position);
    if (code_.partial.function == nullptr) return;
    const auto rest = [&] {
      emitLoop(builder_, position, minimum(builder_, plus(position, code_.width()), limit_), [&](Value* start) {
        runPartial(start);
        return plus(start, code_.partial.width);
      });
    };
    emitIf(builder_, builder_.CreateNot(done), rest, unlikely(builder_));
  }

  // Tiles go down a column, which keeps what the rows share in the cache.
  void runColumn(Value* position) {
    const unsigned down = layout_.tileDimension();
    if (code_.tile_rows == 0) return runRows(position, builder_.getInt32(0), box_.size[down]);
    emitLoop(builder_, builder_.getInt32(0), box_.size[down], [&](Value* first) {
      Value* end = plus(first, code_.tile_rows);
      ids_[down] = first;
      const auto tile = [&] { return Values{runWhole(code_.tile, position)}; };
      const auto refuse = [&] { return Values{builder_.getFalse()}; };
      Value* done =
          emitChoice(builder_, builder_.CreateICmpULE(end, box_.size[down]), tile, refuse, likely(builder_)).front();
      const auto rowByRow = [&] { runRows(position, first, minimum(builder_, end, box_.size[down])); };
      emitIf(builder_, builder_.CreateNot(done), rowByRow, unlikely(builder_));
      return end;
    });
  }

  void runRows(Value* position, Value* first, Value* end) {
    emitLoop(builder_, first, end, [&](Value* row) {
      ids_[layout_.tileDimension()] = row;
      runStep(position);
      return plus(row, 1);
    });
  }

  void describe(BranchInst& repeat) {
    LLVMContext& context = builder_.getContext();
    SmallVector<Metadata*> properties{nullptr,
                                      MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))};
    if (code_.parallel_accesses != nullptr) {
      properties.push_back(
          MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), code_.parallel_accesses}));
    }
    MDNode* id = MDNode::getDistinct(context, properties);
    id->replaceOperandWith(0, id);
    repeat.setMetadata(LLVMContext::MD_loop, id);
  }

  // Returns whether it ran.
  Value* runWhole(const RegionCode::Version& full, Value* position) {
    const auto refuse = [&] { return Values{builder_.getFalse()}; };
    const auto call = [&] {
      Value* done = builder_.CreateCall(full.function, arguments(*full.function, position, full.width));
      return Values{full.may_decline ? done : builder_.getTrue()};
    };
    const auto ifAllWanted = [&] {
      if (filter_.next_regions == nullptr) return call();
      return emitChoice(builder_, builder_.CreateAndReduce(wanted(position, full.width)), call, refuse);
    };
    const auto* known = dyn_cast<ConstantInt>(length_);
    if (full.width == 1 || (known != nullptr && known->getZExtValue() % full.width == 0)) return ifAllWanted().front();
    return emitChoice(builder_, builder_.CreateICmpULE(plus(position, full.width), length_), ifAllWanted, refuse,
                      likely(builder_))
        .front();
  }

  void runPartial(Value* position) {
    const RegionCode::Version& partial = code_.partial;
    SmallVector<Value*> operands = arguments(*partial.function, position, partial.width);
    Value* any = builder_.getTrue();
    if (partial.masked) {
      Value* left = builder_.CreateVectorSplat(partial.width, builder_.CreateSub(length_, position));
      Value* mask = builder_.CreateICmpSLT(laneNumbers(builder_.getInt32Ty(), partial.width), left);
      if (filter_.next_regions != nullptr) {
        mask = builder_.CreateAnd(mask, wanted(position, partial.width));
        any = builder_.CreateOrReduce(mask);
      }
      operands.push_back(mask);
    }
    emitIf(builder_, any, [&] { builder_.CreateCall(partial.function, operands); });
  }

  Value* wanted(Value* position, unsigned width) {
    Value* address = builder_.CreateGEP(builder_.getInt32Ty(), filter_.next_regions, linearId(position));
    Value* regions = builder_.CreateAlignedLoad(FixedVectorType::get(builder_.getInt32Ty(), width), address, Align(4));
    return builder_.CreateICmpEQ(regions, ConstantInt::get(regions->getType(), filter_.region));
  }

  Value* linearId(Value* position) {
    if (code_.spans_rows) return position;
    const auto [along, down, deep] = layout_.order();
    Value* row = builder_.CreateAdd(ids_[down], builder_.CreateMul(ids_[deep], box_.size[down]));
    return builder_.CreateAdd(position, builder_.CreateMul(row, box_.size[along]));
  }

  // A vector when `type` is one.
  Value* localId(unsigned dimension, Value* position, Type* type, unsigned width) {
    if (!code_.spans_rows) return dimension == layout_.dimension ? position : ids_[dimension];
    if (!type->isVectorTy()) return builder_.getInt32(0);
    const auto splat = [&](Value* value) { return builder_.CreateVectorSplat(width, value); };
    Value* id = builder_.CreateAdd(splat(position), laneNumbers(builder_.getInt32Ty(), width));
    for (unsigned lower = 0; lower < dimension; ++lower) id = builder_.CreateUDiv(id, splat(box_.size[lower]));
    return builder_.CreateURem(id, splat(box_.size[dimension]));
  }

  SmallVector<Value*> arguments(Function& callee, Value* position, unsigned width) {
    SmallVector<Value*> values = box_.inputs;
    for (auto [value, input, parameter] : zip(values, signature_.inputs, callee.args())) {
      Type* type = parameter.getType();
      if (parameter.use_empty()) {
        value = PoisonValue::get(type);
      } else if (input.kind == Input::Kind::Slot) {
        // Without barriers nothing outlives a vector's turn, so they all use the first slots, which stay in the cache.
        value = layout_.has_barriers ? linearId(position) : builder_.getInt32(0);
      } else if (input.isPerItem()) {
        value = builder_.CreateZExt(localId(input.index, position, type, width), type);
        if (input.asks(Primitive::LocalId)) continue;
        Value* origin = builder_.CreateTrunc(box_.origin[input.index], type->getScalarType());
        value = builder_.CreateAdd(type->isVectorTy() ? builder_.CreateVectorSplat(width, origin) : origin, value, "",
                                   true, type->isIntOrIntVectorTy(32));
      }
    }
    return values;
  }

  IRBuilderBase& builder_;
  const RegionCode& code_;
  const ItemBox& box_;
  ItemFilter filter_;
  const Signature& signature_;
  const GroupLayout& layout_;
  // The current row's local ids.
  std::array<Value*, 3> ids_{};
  Value* length_ = nullptr;
  // Work-items from here on would do nothing.
  Value* limit_ = nullptr;
};

}  // namespace

void emitItemLoops(IRBuilderBase& builder, const RegionCode& code, const ItemBox& box, ItemFilter filter,
                   const Signature& signature, const GroupLayout& layout) {
  ItemLoops(builder, code, box, filter, signature, layout).emit();
}

}  // namespace plumbcl::compiler
