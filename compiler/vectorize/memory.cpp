#include "compiler/vectorize/memory.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/primitives.h"
#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/packing.h"
#include "compiler/vectorize/transpose.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Beyond this stride, in elements, loading lane by lane takes fewer instructions than shuffling.
constexpr int64_t kMostInterleaved = 4;

// Whether the value is computed from ids by integer arithmetic that can keep runs of them consecutive.
bool followsIds(const Value& value, const Shapes& shapes, unsigned depth = 0) {
  constexpr unsigned kMostDepth = 10;
  if (!shapes.of(&value).isVarying() || isa<Argument>(value)) return true;
  const auto& instruction = cast<Instruction>(value);
  if (depth == kMostDepth || !value.getType()->isIntOrPtrTy() || instruction.mayReadFromMemory()) return false;
  // A select's condition may be anything; a counter is followed only to where it starts.
  const unsigned first = isa<SelectInst>(value) ? 1 : 0;
  const auto follows = [&](const Value* operand) { return followsIds(*operand, shapes, depth + 1); };
  if (const auto* phi = dyn_cast<PHINode>(&value)) {
    const Loop* loop = shapes.schedule().loops()[phi->getParent()];
    return loop != nullptr && loop->getHeader() == phi->getParent() &&
           !shapes.of(phi->getIncomingValueForBlock(loop->getLoopPreheader())).isUniform() &&
           follows(phi->getIncomingValueForBlock(loop->getLoopPreheader()));
  }
  return all_of(drop_begin(instruction.operand_values(), first), follows);
}

class Access {
 public:
  Access(LaneBuilder& builder, Instruction& access)
      : builder_(builder),
        access_(access),
        pointer_(getLoadStorePointerOperand(&access)),
        type_(getLoadStoreType(&access)),
        element_(type_->getScalarType()),
        count_(componentTypes(type_).size()),
        element_bytes_(access.getDataLayout().getTypeStoreSize(element_)),
        alignment_(commonAlignment(getLoadStoreAlignment(&access), element_bytes_)),
        rooted_(matchRootedAddress(*pointer_, access.getDataLayout())) {
    if (rooted_ && !builder.shapes.of(rooted_->root).isUniform()) rooted_.reset();
    if (isa<StoreInst>(access) && !builder.shapes.of(pointer_).isUniform())
      stored_ = builder.componentsOf(access.getOperand(0));
  }

  Values emit() {
    const auto anyhow = [&] { return scattered(); };
    switch (patternOf(access_, builder_.shapes)) {
      case AccessPattern::Same: return storeOnce();
      case AccessPattern::Consecutive: return consecutive(builder_.baseOf(pointer_));
      case AccessPattern::Reversed: return builder_.ifAllActive([&] { return reversed(); }, anyhow);
      case AccessPattern::Packed: return packed();
      case AccessPattern::Interleaved:
        return builder_.ifAllActive(
            [&] {
              return interleaved(builder_.baseOf(pointer_), *builder_.shapes.of(pointer_).stride / element_bytes_);
            },
            anyhow);
      case AccessPattern::Strided: return strided();
      case AccessPattern::Scattered: return followsIds(*pointer_, builder_.shapes) ? oftenAdjacent() : scattered();
    }
    llvm_unreachable("every pattern is handled");
  }

 private:
  bool isLoad() const { return isa<LoadInst>(access_); }
  Value* advance(Value* address, int64_t bytes) { return builder_.CreatePtrAdd(address, builder_.getInt64(bytes)); }
  Value* load(Type* type, Value* address) { return builder_.CreateAlignedLoad(type, address, alignment_); }

  Values store(Value* value, Value* address) {
    builder_.CreateAlignedStore(value, address, alignment_);
    return {};
  }

  // The last work-item to run would have had the last word.
  Values storeOnce() {
    Value* value = access_.getOperand(0);
    const Lanes lanes = builder_.lanesOf(value);
    if (builder_.shapes.of(value).isUniform()) return store(lanes.base, builder_.baseOf(pointer_));
    Value* last = builder_.lastActive();
    if (lanes.base != nullptr) return store(builder_.affineAt(lanes, last), builder_.baseOf(pointer_));
    const Values parts =
        map_to_vector<1>(lanes.components, [&](Value* part) { return builder_.CreateExtractElement(part, last); });
    return store(builder_.putTogether(type_, parts), builder_.baseOf(pointer_));
  }

  // A prefetch cannot fault, so it may point past the buffer.
  void prefetch(Value* first) {
    constexpr int64_t kLineBytes = 64;
    if (builder_.prefetch_ahead == 0 || pointer_->getType()->getPointerAddressSpace() != kGlobal) return;
    const int64_t ahead = std::max(builder_.prefetch_ahead * element_bytes_, kLineBytes);
    for (int64_t offset = 0; offset < builder_.width * element_bytes_; offset += kLineBytes) {
      builder_.CreateIntrinsic(Intrinsic::prefetch, {first->getType()},
                               {advance(first, ahead + offset), /*read*/ builder_.getInt32(0),
                                /*into L2*/ builder_.getInt32(2), /*data*/ builder_.getInt32(1)});
    }
  }

  Values consecutive(Value* first) {
    prefetch(first);
    Type* type = builder_.wide(element_);
    const auto plain = [&] { return isLoad() ? Values{load(type, first)} : store(stored_.front(), first); };
    const auto masked = [&]() -> Values {
      if (8 * element_bytes_ < builder_.unit.masked_element_bits) return builder_.replicate(access_);
      if (isLoad())
        return {builder_.CreateMaskedLoad(type, first, alignment_, builder_.mask, Constant::getNullValue(type))};
      builder_.CreateMaskedStore(stored_.front(), first, alignment_, builder_.mask);
      return {};
    };
    if (!builder_.allActive() && !builder_.unit.has_mask_registers && (isLoad() || builder_.may_blend_stores) &&
        hasMargin(*pointer_, builder_.width * element_bytes_)) {
      Value* old = load(type, first);
      return isLoad() ? Values{old}
                      : store(builder_.CreateSelect(builder_.mask, stored_.front(), builder_.CreateFreeze(old)), first);
    }
    const bool is_cheap =
        8 * element_bytes_ >= builder_.unit.masked_element_bits && (isLoad() || builder_.unit.has_mask_registers);
    return is_cheap && !builder_.allActive() ? masked() : builder_.ifAllActive(plain, masked);
  }

  Values reversed() {
    Value* first = builder_.affineAt(builder_.lanesOf(pointer_), builder_.getInt32(builder_.width - 1));
    if (isLoad()) return {builder_.CreateVectorReverse(load(builder_.wide(element_), first))};
    return store(builder_.CreateVectorReverse(stored_.front()), first);
  }

  Values packed() {
    Values loaded;
    for (unsigned part = 0; part < count_; ++part) {
      Value* address = advance(builder_.baseOf(pointer_), part * builder_.width * element_bytes_);
      append_range(loaded, isLoad() ? Values{load(builder_.wide(element_), address)} : store(stored_[part], address));
    }
    return loaded;
  }

  // `stride` counts elements.
  Values interleaved(Value* first, unsigned stride) {
    const unsigned width = builder_.width;
    if (!isLoad()) {
      return store(
          builder_.CreateShuffleVector(concatenateVectors(builder_, stored_), createInterleaveMask(width, count_)),
          first);
    }
    // The second half is loaded early by the gap after the last lane, which is not ours to read.
    const unsigned gap = stride - count_;
    Type* half = FixedVectorType::get(element_, width / 2 * stride);
    Value* low = load(half, first);
    Value* high = load(half, advance(first, (width / 2 * stride - gap) * element_bytes_));
    Values components;
    for (unsigned component = 0; component < count_; ++component) {
      SmallVector<int> picks;
      for (unsigned lane = 0; lane < width; ++lane)
        picks.push_back(lane * stride + component + (lane < width / 2 ? 0 : gap));
      components.push_back(builder_.CreateShuffleVector(low, high, picks));
    }
    return components;
  }

  // A 32-bit stride is exact between active lanes, because they are in one small object.
  Lanes stridedAddress() {
    if (builder_.shapes.of(pointer_).isAffine()) return builder_.lanesOf(pointer_);
    Value* stride = builder_.CreateSExt(builder_.strideOf(rooted_->index), builder_.getInt64Ty());
    return {rootedAddress(scaled(builder_.baseOf(rooted_->index))),
            builder_.CreateMul(stride, builder_.getInt64(rooted_->scale))};
  }

  Values strided() {
    const Lanes address = stridedAddress();
    const auto stepwise = [&] {
      SmallVector<Value*> addresses{address.base};
      while (addresses.size() < builder_.width)
        addresses.push_back(builder_.CreatePtrAdd(addresses.back(), address.stride));
      return atAddresses(addresses, stored_);
    };
    const auto apart = [&] { return builder_.allActive() ? stepwise() : scattered(); };
    if (count_ != 1) return apart();
    Value* adjacent = builder_.CreateICmpEQ(address.stride, builder_.getInt64(element_bytes_));
    return emitChoice(builder_, adjacent, [&] { return consecutive(address.base); }, apart);
  }

  // These take one index or a vector of them. An address can scale its index by at most 8; the rest is cheaper in 32
  // bits.
  uint64_t addressScale() const { return MinAlign(rooted_->scale, 8); }
  Value* scaled(Value* index) {
    return builder_.CreateMul(index, ConstantInt::get(index->getType(), rooted_->scale / addressScale()));
  }
  Value* rootedAddress(Value* scaled_index) {
    Value* root = advance(builder_.baseOf(rooted_->root), rooted_->offset);
    return builder_.CreateGEP(builder_.getIntNTy(8 * addressScale()), root, scaled_index);
  }

  // Indices such as `id ^ gap`, `id % n` or a clamped id are consecutive in most vectors, and testing for that costs
  // far less than a gather.
  Values oftenAdjacent() {
    const int64_t bytes = count_ * element_bytes_;
    const int64_t unit = rooted_ ? rooted_->scale : 1;
    if (bytes % unit != 0 || (count_ > 1 && (!builder_.allActive() || count_ > kMostInterleaved))) return scattered();
    Value* places = builder_.numbersOf(rooted_ ? rooted_->index : pointer_);
    Value* steps = builder_.CreateMul(laneNumbers(places->getType()->getScalarType(), builder_.width),
                                      ConstantInt::get(places->getType(), bytes / unit));
    Value* starts = builder_.CreateSub(places, steps);
    Value* start = builder_.CreateExtractElement(starts, builder_.firstActive());
    Value* strays = builder_.whereActive(builder_.CreateICmpNE(starts, builder_.splat(start)));
    const auto adjacent = [&] {
      Value* first = rooted_ ? rootedAddress(scaled(start)) : builder_.CreateIntToPtr(start, pointer_->getType());
      return count_ == 1 ? consecutive(first) : interleaved(first, count_);
    };
    return emitChoice(builder_, builder_.any(strays), [&] { return scattered(); }, adjacent);
  }

  Values scattered() {
    const bool is_word = count_ == 1 && element_bytes_ >= 4;
    const auto pointers = [&] {
      return rooted_ ? rootedAddress(scaled(builder_.vectorOf(rooted_->index))) : builder_.vectorOf(pointer_);
    };
    if (isLoad() && is_word && builder_.unit.has_gather) {
      Type* type = builder_.wide(element_);
      return {builder_.CreateMaskedGather(type, pointers(), alignment_, builder_.mask, Constant::getNullValue(type))};
    }
    if (!isLoad() && is_word && builder_.unit.has_scatter) {
      builder_.CreateMaskedScatter(stored_.front(), pointers(), alignment_, builder_.mask);
      return {};
    }
    Value* places = builder_.vectorOf(rooted_ ? rooted_->index : pointer_);
    Values stored = stored_;
    if (!builder_.allActive()) {
      if (count_ > 1 && !isLoad()) return builder_.replicate(access_);
      // Inactive lanes repeat what the last active one does, which takes no branch.
      Value* last = builder_.lastActive();
      const auto repeatLast = [&](Value* vector) {
        return builder_.CreateSelect(builder_.mask, vector,
                                     builder_.splat(builder_.CreateExtractElement(vector, last)));
      };
      places = repeatLast(places);
      stored = map_to_vector<1>(stored, repeatLast);
    }
    SmallVector<Value*> addresses = builder_.scalarsOf(rooted_ ? scaled(places) : places);
    if (rooted_) addresses = map_to_vector(addresses, [&](Value* index) { return rootedAddress(index); });
    return atAddresses(addresses, stored);
  }

  Values atAddresses(ArrayRef<Value*> addresses, ArrayRef<Value*> stored) {
    if (isLoad()) return loadRows(builder_, addresses, type_, alignment_);
    storeRows(builder_, addresses, stored, alignment_);
    return {};
  }

  LaneBuilder& builder_;
  Instruction& access_;
  Value* pointer_;
  Type* type_;
  Type* element_;
  unsigned count_;
  int64_t element_bytes_;
  Align alignment_;
  std::optional<RootedAddress> rooted_;
  Values stored_;
};

}  // namespace

bool isPlainAccess(const Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access)) return false;
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  return !access.isAtomic() && !access.isVolatile() && !type->isAggregateType() &&
         layout.getTypeSizeInBits(type->getScalarType()) == layout.getTypeAllocSizeInBits(type->getScalarType()) &&
         layout.getTypeSizeInBits(type->getScalarType()) <= 64;
}

AccessPattern patternOf(Instruction& access, const Shapes& shapes) {
  Value* pointer = getLoadStorePointerOperand(&access);
  const Shape shape = shapes.of(pointer);
  if (shape.isUniform()) return AccessPattern::Same;
  if (isPacked(access)) return AccessPattern::Packed;
  if (shape.isVarying()) {
    const auto rooted = matchRootedAddress(*pointer, access.getDataLayout());
    const bool has_stride = rooted && shapes.of(rooted->root).isUniform() && shapes.of(rooted->index).isAffine();
    return has_stride ? AccessPattern::Strided : AccessPattern::Scattered;
  }
  Type* type = getLoadStoreType(&access);
  const int64_t element = access.getDataLayout().getTypeStoreSize(type->getScalarType());
  const int64_t count = componentTypes(type).size();
  if (!shape.stride || *shape.stride % element != 0) return AccessPattern::Strided;
  const int64_t stride = *shape.stride / element;
  if (count == 1 && std::abs(stride) == 1) return stride == 1 ? AccessPattern::Consecutive : AccessPattern::Reversed;
  const bool fits = isa<LoadInst>(access) ? stride >= count : stride == count;
  return fits && stride <= kMostInterleaved && !transposesWell(type) ? AccessPattern::Interleaved
                                                                     : AccessPattern::Strided;
}

Values widenAccess(LaneBuilder& builder, Instruction& access) { return Access(builder, access).emit(); }

void pinMaskedLoads(Function& function) {
  for (Instruction& load : make_early_inc_range(instructions(function))) {
    if (!isa<IntrinsicInst>(load) || cast<IntrinsicInst>(load).getIntrinsicID() != Intrinsic::masked_load) continue;
    auto* pinned = new FreezeInst(&load, "", std::next(load.getIterator()));
    load.replaceUsesWithIf(pinned, [&](const Use& use) { return use.getUser() != pinned; });
  }
}

}  // namespace plumbcl::compiler
