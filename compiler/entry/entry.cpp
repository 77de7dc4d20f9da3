#include "compiler/entry/entry.h"

#include <cstddef>

#include "compiler/entry/item_loops.h"
#include "compiler/entry/tallies.h"
#include "compiler/ir_utilities.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Arrays with an element for each slot would otherwise be a power of two apart, and compete for the same cache sets.
// The last partial vector also reaches into them.
constexpr unsigned kSpareSlots = 48;
static_assert(kSpareSlots >= RegionCode::kWidestPartial);
// So that a run of fused groups is under 2^31 work-items long.
constexpr uint64_t kMostFusedGroups = (uint64_t{1} << 30) / kPlumbMaxWorkGroupSize;

// How many work-items high to stack fused groups, where rows run together.
constexpr uint64_t kHeightForTiles = 16;

// Slots that a frame has whatever the group's size.
unsigned fixedSlots(const KernelCode& kernel) { return kernel.layout.has_barriers ? kSpareSlots : kernel.width(); }

uint64_t perItemOffset(const Signature& signature) { return alignTo(signature.local_bytes, signature.alignment); }

Function& declareEntry(Function& model) {
  IRBuilder<> types(model.getContext());
  Type* pointer = types.getPtrTy();
  Function& entry = createFunction(model, types.getVoidTy(),
                                   {pointer, pointer, types.getInt64Ty(), types.getInt64Ty(), pointer}, "plumb_entry");
  entry.setLinkage(Function::ExternalLinkage);
  return entry;
}

class EntryBuilder {
 public:
  explicit EntryBuilder(const KernelCode& kernel)
      : kernel_(kernel),
        model_(*kernel.regions.list.front().function),
        entry_(declareEntry(model_)),
        builder_(BasicBlock::Create(entry_.getContext(), "entry", &entry_)),
        launch_(entry_.getArg(0)),
        arguments_(entry_.getArg(1)),
        scratch_(entry_.getArg(4)) {}

  Function& build() {
    readLaunch();
    for (auto [input, parameter] : zip(kernel_.signature.inputs, model_.args())) {
      box_.inputs.push_back(input.isPerItem() ? nullptr : launchInput(input, parameter.getType()));
    }
    emitIf(builder_, builder_.CreateICmpULT(entry_.getArg(2), entry_.getArg(3)), [&] {
      for (const Tally& tally : kernel_.signature.tallies) emitClearTally(builder_, tally, frame_);
      emitGroupLoop(entry_.getArg(2), entry_.getArg(3));
      for (const Tally& tally : kernel_.signature.tallies)
        emitMergeTally(builder_, tally, frame_, box_.inputs[tally.argument]);
    });
    builder_.CreateRetVoid();
    return entry_;
  }

 private:
  Value* at(Value* base, uint64_t offset) { return builder_.CreatePtrAdd(base, builder_.getInt64(offset)); }

  Value* read(Type* type, Value* base, uint64_t offset) {
    LoadInst* load = builder_.CreateAlignedLoad(type, at(base, offset), Align(1));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder_.getContext(), {}));
    return load;
  }

  void readLaunch() {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const auto field = [&](size_t offset) {
        return read(builder_.getInt64Ty(), launch_, offset + dimension * sizeof(plumb_u64));
      };
      const uint32_t known = kernel_.facts.local_size[dimension];
      global_size_[dimension] = field(offsetof(PlumbLaunch, global_size));
      num_groups_[dimension] = field(offsetof(PlumbLaunch, num_groups));
      offset_[dimension] =
          kernel_.facts.no_global_offset ? builder_.getInt64(0) : field(offsetof(PlumbLaunch, global_offset));
      local_size_[dimension] =
          known != 0 ? builder_.getInt64(known) : field(offsetof(PlumbLaunch, enqueued_local_size));
    }
    slots_ = builder_.getInt64(fixedSlots(kernel_));
    if (kernel_.layout.has_barriers) {
      Value* items = builder_.CreateMul(builder_.CreateMul(local_size_[0], local_size_[1]), local_size_[2]);
      rounded_items_ = builder_.CreateAnd(builder_.CreateAdd(items, builder_.getInt64(kPlumbItemGranule - 1)),
                                          -uint64_t{kPlumbItemGranule});
      slots_ = builder_.CreateAdd(rounded_items_, slots_);
    }
    frame_ = read(builder_.getPtrTy(), scratch_, offsetof(PlumbScratch, frame));
    if (kernel_.signature.alignment > kPlumbAlignment) frame_ = alignUp(builder_, frame_, kernel_.signature.alignment);
    local_arguments_ = read(builder_.getPtrTy(), scratch_, offsetof(PlumbScratch, local_arguments));
    Type* shared = ArrayType::get(builder_.getInt8Ty(), kernel_.regions.shared_bytes);
    shared_before_ = createVariable(builder_, shared);
    shared_after_ = createVariable(builder_, shared);
  }

  Value* perItemBytes(uint64_t bytes_per_slot) { return builder_.CreateMul(slots_, builder_.getInt64(bytes_per_slot)); }
  Value* perItemStorage(uint64_t offset) {
    return builder_.CreatePtrAdd(at(frame_, perItemOffset(kernel_.signature)), perItemBytes(offset));
  }

  // Null for what changes from group to group.
  Value* launchInput(const Input& input, Type* type) {
    Value* value = nullptr;
    switch (input.kind) {
      case Input::Kind::Argument: value = argument(kernel_.info.arguments[input.index], type); break;
      case Input::Kind::Query: value = query(input.query, input.index); break;
      case Input::Kind::LocalVariable:
      case Input::Kind::Tallies: value = at(frame_, input.index); break;
      case Input::Kind::PrivateVariable: value = perItemStorage(input.index); break;
      case Input::Kind::SavedValues: value = saved_values_ = perItemStorage(input.index); break;
      case Input::Kind::Slots: value = slots_; break;
      case Input::Kind::SharedBefore: value = shared_before_; break;
      case Input::Kind::SharedAfter: value = shared_after_; break;
      case Input::Kind::Slot: break;
    }
    if (value == nullptr || value->getType() == type) return value;
    if (type->isPointerTy()) return builder_.CreateAddrSpaceCast(value, type);
    return value->getType()->isPointerTy() ? builder_.CreatePtrToInt(value, type) : builder_.CreateTrunc(value, type);
  }

  Value* argument(const protocol::ArgumentInfo& about, Type* type) {
    if (about.passing == protocol::Passing::Bytes) return at(arguments_, about.offset);
    if (about.kind != protocol::ArgumentKind::Local) return read(type, arguments_, about.offset);
    return builder_.CreatePtrAdd(local_arguments_, read(builder_.getInt64Ty(), arguments_, about.offset));
  }

  Value* query(Primitive primitive, unsigned index) {
    switch (primitive) {
      case Primitive::GlobalSize: return global_size_[index];
      case Primitive::EnqueuedLocalSize: return local_size_[index];
      case Primitive::NumGroups: return num_groups_[index];
      case Primitive::GlobalOffset: return offset_[index];
      case Primitive::WorkDim: return read(builder_.getInt32Ty(), launch_, offsetof(PlumbLaunch, work_dim));
      case Primitive::Launch: return launch_;
      case Primitive::IsLocal:
        return std::array<Value*, Input::kBounds>{
            frame_, builder_.getInt64(kernel_.signature.local_bytes), local_arguments_,
            read(builder_.getInt64Ty(), scratch_, offsetof(PlumbScratch, local_argument_bytes))}[index];
      case Primitive::IsPrivate:
        return std::array<Value*, Input::kBounds>{perItemStorage(0), perItemBytes(kernel_.signature.bytes_per_slot),
                                                  arguments_,
                                                  builder_.getInt64(kernel_.info.argument_block_bytes)}[index];
      default: return nullptr;
    }
  }

  // Groups that cannot be told apart are numbered along their rows.
  std::array<unsigned, 3> groupOrder() const {
    return kernel_.layout.fused ? kernel_.layout.order() : GroupLayout().order();
  }

  // Only the first group's number is divided up; the later ones are counted to.
  void emitGroupLoop(Value* first, Value* end) {
    Type* wide = builder_.getInt64Ty();
    std::array<Value*, 3> counters{};
    Value* rest = first;
    for (const unsigned dimension : groupOrder()) {
      counters[dimension] = createVariable(builder_, wide);
      builder_.CreateStore(dimension == groupOrder().back() ? rest : builder_.CreateURem(rest, num_groups_[dimension]),
                           counters[dimension]);
      rest = builder_.CreateUDiv(rest, num_groups_[dimension]);
    }
    emitLoop(builder_, first, end, [&](Value* group) {
      std::array<Value*, 3> ids{};
      for (auto [id, counter] : zip(ids, counters)) id = builder_.CreateLoad(wide, counter);
      const std::array<Value*, 3> counts = groupsAtOnce(ids, builder_.CreateSub(end, group));
      describeGroup(ids, counts);
      emitRegions();
      Value* carry = builder_.getTrue();
      for (const unsigned dimension : groupOrder()) {
        Value* next =
            builder_.CreateAdd(ids[dimension], builder_.CreateSelect(carry, counts[dimension], builder_.getInt64(0)));
        carry = builder_.CreateICmpEQ(next, num_groups_[dimension]);
        builder_.CreateStore(builder_.CreateSelect(carry, builder_.getInt64(0), next), counters[dimension]);
      }
      return builder_.CreateAdd(group, builder_.CreateMul(counts[groupOrder()[0]], counts[groupOrder()[1]]));
    });
  }

  // How many groups to fuse in each dimension. Only whole rows of groups can be stacked.
  std::array<Value*, 3> groupsAtOnce(ArrayRef<Value*> ids, Value* left) {
    Value* one = builder_.getInt64(1);
    std::array<Value*, 3> counts{one, one, one};
    if (!kernel_.layout.fused) return counts;
    const auto toEdge = [&](unsigned dimension) { return builder_.CreateSub(num_groups_[dimension], ids[dimension]); };
    const auto [along, down, deep] = groupOrder();
    counts[along] = minimum(builder_, minimum(builder_, toEdge(along), left), builder_.getInt64(kMostFusedGroups));
    if (!kernel_.layout.in_columns && kernel_.code.front().tile_rows == 0) return counts;
    Value* wanted =
        builder_.CreateAdd(builder_.CreateUDiv(builder_.getInt64(kHeightForTiles - 1), local_size_[down]), one);
    Value* rows = minimum(builder_, minimum(builder_, toEdge(down), builder_.CreateUDiv(left, counts[along])), wanted);
    counts[down] = builder_.CreateSelect(builder_.CreateICmpEQ(counts[along], num_groups_[along]), rows, one);
    return counts;
  }

  void describeGroup(ArrayRef<Value*> ids, ArrayRef<Value*> counts) {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* start = builder_.CreateMul(ids[dimension], local_size_[dimension]);
      Value* size = builder_.CreateMul(local_size_[dimension], counts[dimension]);
      if (kernel_.facts.local_size[dimension] == 0)
        size = minimum(builder_, size, builder_.CreateSub(global_size_[dimension], start));
      box_.size[dimension] = builder_.CreateTrunc(size, builder_.getInt32Ty());
      box_.origin[dimension] = builder_.CreateAdd(start, offset_[dimension]);
    }
    for (auto [value, input, parameter] : zip(box_.inputs, kernel_.signature.inputs, model_.args())) {
      if (input.asks(Primitive::LocalSize)) value = box_.size[input.index];
      if (input.asks(Primitive::GroupId)) value = builder_.CreateTrunc(ids[input.index], parameter.getType());
    }
  }

  void emitRegions() {
    const Regions& regions = kernel_.regions;
    if (!regions.hasBarriers())
      return emitItemLoops(builder_, kernel_.code.front(), box_, {}, kernel_.signature, kernel_.layout);
    if (!regions.in_step)
      builder_.CreateMemSet(saved_values_, builder_.getInt8(0xff), builder_.CreateShl(rounded_items_, 2), Align(4));
    const auto starts = map_to_vector(
        regions.list, [&](const Region& region) { return createBlock(builder_, region.function->getName()); });
    BasicBlock* done = createBlock(builder_, "group.done");
    BasicBlock* dispatch = regions.in_step ? nullptr : createBlock(builder_, "dispatch");
    const auto startOf = [&](uint32_t number) { return number == kReturned ? done : starts[number]; };
    builder_.CreateBr(starts.front());

    for (const auto [number, region] : enumerate(regions.list)) {
      builder_.SetInsertPoint(starts[number]);
      const ItemFilter filter{regions.in_step || number == 0 ? nullptr : saved_values_, static_cast<uint32_t>(number)};
      emitItemLoops(builder_, kernel_.code[number], box_, filter, kernel_.signature, kernel_.layout);
      for (const auto& [offset, type] : region.shared_writes) {
        builder_.CreateAlignedStore(builder_.CreateAlignedLoad(type, at(shared_after_, offset), Align(1)),
                                    at(shared_before_, offset), Align(1));
      }
      if (!regions.in_step || region.successors.empty()) {
        builder_.CreateBr(regions.in_step ? done : dispatch);
        continue;
      }
      SwitchInst* next =
          builder_.CreateSwitch(builder_.CreateAlignedLoad(builder_.getInt32Ty(), shared_before_, Align(1)),
                                startOf(region.successors.front()));
      for (const uint32_t successor : drop_begin(region.successors))
        next->addCase(builder_.getInt32(successor), startOf(successor));
    }
    if (dispatch != nullptr) {
      builder_.SetInsertPoint(dispatch);
      SwitchInst* next = builder_.CreateSwitch(lowestWantedRegion(), done);
      for (uint32_t number = 1; number < starts.size(); ++number)
        next->addCase(builder_.getInt32(number), starts[number]);
    }
    builder_.SetInsertPoint(done);
  }

  Value* lowestWantedRegion() {
    constexpr unsigned kLanes = 16;
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), kLanes);
    Value* lowest = createVariable(builder_, type);
    builder_.CreateStore(ConstantInt::get(type, kReturned), lowest);
    emitLoop(builder_, builder_.getInt64(0), rounded_items_, [&](Value* item) {
      Value* wanted =
          builder_.CreateAlignedLoad(type, builder_.CreateGEP(builder_.getInt32Ty(), saved_values_, item), Align(4));
      builder_.CreateStore(minimum(builder_, builder_.CreateLoad(type, lowest), wanted), lowest);
      return builder_.CreateAdd(item, builder_.getInt64(kLanes));
    });
    return builder_.CreateIntMinReduce(builder_.CreateLoad(type, lowest), /*IsSigned=*/false);
  }

  const KernelCode& kernel_;
  Function& model_;
  Function& entry_;
  IRBuilder<> builder_;
  Value* launch_;
  Value* arguments_;
  Value* scratch_;
  std::array<Value*, 3> global_size_{}, offset_{}, local_size_{}, num_groups_{};
  Value* rounded_items_ = nullptr;
  Value* slots_ = nullptr;
  Value* frame_ = nullptr;
  Value* local_arguments_ = nullptr;
  Value* saved_values_ = nullptr;
  Value* shared_before_ = nullptr;
  Value* shared_after_ = nullptr;
  ItemBox box_;
};

}  // namespace

unsigned KernelCode::width() const {
  unsigned widest = 1;
  for (const RegionCode& region : code) widest = std::max(widest, region.width());
  return widest;
}

void KernelCode::sizeFrame(protocol::VariantInfo& variant) const {
  const uint64_t slack = signature.alignment.value() - kPlumbAlignment;
  variant.frame_bytes = slack + perItemOffset(signature) + fixedSlots(*this) * signature.bytes_per_slot;
  variant.frame_bytes_per_item = layout.has_barriers ? signature.bytes_per_slot : 0;
}

Function& buildEntry(const KernelCode& kernel) { return EntryBuilder(kernel).build(); }

}  // namespace plumbcl::compiler
