#include "compiler/instrument/provenance.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/instrument/marks.h"
#include "compiler/ir_utilities.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

using protocol::ArgumentKind;
using protocol::ObjectKind;

constexpr unsigned kMostIntegerSteps = 8;

// The pointer that an integer is the address of, give or take an offset and some low bits.
Value* pointerBehind(Value* integer, unsigned steps = kMostIntegerSteps) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (steps == 0 || !integer->getType()->isIntegerTy(64)) return nullptr;
  if (match(integer, m_PtrToInt(m_Value(left)))) return left;
  if (match(integer, m_c_And(m_Value(left), m_Negative()))) return pointerBehind(left, steps - 1);
  const bool subtracts = match(integer, m_Sub(m_Value(left), m_Value(right)));
  if (!subtracts && !match(integer, m_Add(m_Value(left), m_Value(right)))) return nullptr;
  // What is added could be the distance to another object, unless it is too narrow for that or was scaled.
  const auto isOffset = [](Value* value) {
    return isa<Constant, SExtInst, ZExtInst, CallInst>(value) || match(value, m_Mul(m_Value(), m_Value())) ||
           match(value, m_Shl(m_Value(), m_Value()));
  };
  if (isOffset(right)) return pointerBehind(left, steps - 1);
  return !subtracts && isOffset(left) ? pointerBehind(right, steps - 1) : nullptr;
}

// The one pointer that this one is computed from; null for a root or a choice.
Value* parentOf(Value* pointer) {
  if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, FreezeInst>(pointer)) {
    return cast<User>(pointer)->getOperand(0);
  }
  return isa<IntToPtrInst>(pointer) ? pointerBehind(cast<User>(pointer)->getOperand(0)) : nullptr;
}

SmallVector<Value*, 1> rootsOf(Value* pointer) {
  SmallVector<Value*, 1> roots;
  SmallSetVector<Value*, 8> seen;
  seen.insert(pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value* value = seen[next];
    if (Value* parent = parentOf(value)) {
      seen.insert(parent);
    } else if (isa<PHINode, SelectInst>(value)) {
      seen.insert_range(drop_begin(cast<User>(value)->operand_values(), isa<SelectInst>(value) ? 1 : 0));
    } else {
      roots.push_back(value);
    }
  }
  return roots;
}

void moveAfter(IRBuilderBase& builder, Value& value, Function& function) {
  auto* instruction = dyn_cast<Instruction>(&value);
  if (instruction != nullptr && !isa<AllocaInst>(instruction)) {
    builder.SetInsertPoint(*instruction->getInsertionPointAfterDef());
    return;
  }
  const auto start = function.front().getFirstNonPHIOrDbgOrAlloca();
  const bool is_late = instruction != nullptr && !instruction->comesBefore(&*start);
  builder.SetInsertPoint(is_late ? std::next(instruction->getIterator()) : start);
}

Value* addressOf(IRBuilderBase& builder, Value* pointer) {
  return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
}

}  // namespace

const Value* uninitialisedSource(const Value& pointer) {
  const Value* root = getUnderlyingObject(&pointer, /*MaxLookup=*/0);
  return isMarker(*root, Marker::Uninitialised) ? root : nullptr;
}

Provenance::Provenance(Function& kernel, ArrayRef<Instruction*> code, Instrumentation& shared)
    : kernel_(kernel), shared_(shared) {
  addObjects();
  for (Instruction* instruction : code) {
    for (const Access& access : accessesOf(*instruction)) {
      const auto objects = objectsOf(*access.pointer);
      for (const unsigned object : objects) shared.table.objects[object].usage.include(access.usage());
      if (!objects.empty()) checked_.insert(*access.pointer);
    }
    if (isa<StoreInst, PtrToIntInst>(instruction) && instruction->getOperand(0)->getType()->isPointerTy()) {
      for (const unsigned object : objectsOf(instruction->getOperand(0)))
        shared.table.objects[object].usage.escapes = true;
    }
  }
  for (Instruction* instruction : code) {
    Value* stored = isa<StoreInst>(instruction) ? instruction->getOperand(0) : nullptr;
    const bool may_stray = stored != nullptr && stored->getType()->isPointerTy() && !isa<Constant>(stored) &&
                           rootsOf(stored).front() != stored->stripPointerCasts();
    if (may_stray && !objectsOf(stored).empty()) checked_.insert(stored);
  }
  for (Instruction* instruction : code) {
    for (Value* operand : instruction->operand_values()) {
      if (checked_.contains(operand)) trace(operand);
    }
  }
}

void Provenance::addObjects() {
  for (Argument& parameter : kernel_.args()) {
    const ArgumentKind kind = shared_.kernel.arguments[parameter.getArgNo()].kind;
    if (parameter.getType()->isPointerTy() && kind <= ArgumentKind::Image) {
      objects_[&parameter] = shared_.addObject({.kind = ObjectKind::Argument, .argument = parameter.getArgNo()});
    }
  }
  const DataLayout& data = kernel_.getDataLayout();
  for (Instruction& instruction : instructions(kernel_)) {
    if (isMarker(instruction, Marker::Object)) objects_[&instruction] = literalOperand(instruction, 1);
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr || !variable->isStaticAlloca()) continue;
    const unsigned declaration = noteOf(*variable).declaration;
    protocol::CheckedObject object{.kind = ObjectKind::Private};
    if (declaration != 0) object = shared_.declarations[declaration - 1];
    object.bytes = *variable->getAllocationSize(data);
    objects_[variable] = shared_.addObject(std::move(object));
    variables_.push_back(variable);
  }
  // The user's own variables are only reached through markers.
  GlobalVariable* collective = kernel_.getParent()->getNamedGlobal("collective.memory");
  if (collective != nullptr && shared_.checks_all) {
    objects_[collective] =
        shared_.addObject({.kind = ObjectKind::Collective, .bytes = data.getTypeAllocSize(collective->getValueType())});
  }
}

// kPlumbSystemObject if only the runtime can tell, and nothing for the driver's own memory.
std::optional<unsigned> Provenance::classify(Value& root) const {
  if (const auto known = objects_.find(&root); known != objects_.end()) {
    const auto* parameter = dyn_cast<Argument>(&root);
    // An image's descriptor is the driver's.
    if (parameter != nullptr && shared_.kernel.arguments[parameter->getArgNo()].kind == ArgumentKind::Image) {
      return std::nullopt;
    }
    return known->second;
  }
  if (isa<ConstantPointerNull, UndefValue>(root)) return kPlumbNullObject;
  if (isa<Argument, GlobalValue, AllocaInst>(root) || calledPrimitive(root) || isMarker(root, Marker::Item) ||
      isMarker(root, Marker::Uninitialised)) {
    return std::nullopt;
  }
  if (auto* load = dyn_cast<LoadInst>(&root)) {
    if (uninitialisedSource(*load->getPointerOperand())) return kPlumbNullObject;
    Value* source = getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0);
    if (!isa<PHINode, SelectInst>(source) && !classify(*source)) return std::nullopt;
  }
  return kPlumbSystemObject;
}

SmallVector<unsigned, 1> Provenance::objectsOf(Value* pointer) const {
  SmallVector<unsigned, 1> objects;
  for (Value* root : rootsOf(pointer)) {
    if (const std::optional<unsigned> object = classify(*root)) objects.push_back(*object);
  }
  return objects;
}

const Place* Provenance::placeOf(Value* pointer) const {
  return checked_.contains(pointer) ? &places_.find(pointer)->second : nullptr;
}

AllocaInst* Provenance::variableOf(Value* pointer) const {
  const auto roots = rootsOf(pointer);
  return roots.size() == 1 && objects_.contains(roots.front()) ? dyn_cast<AllocaInst>(roots.front()) : nullptr;
}

Place Provenance::trace(Value* pointer) {
  if (const auto known = places_.find(pointer); known != places_.end()) return known->second;
  if (auto* phi = dyn_cast<PHINode>(pointer)) return tracePhi(*phi);
  IRBuilder<> builder(kernel_.getContext());
  Place place;
  if (auto* choice = dyn_cast<SelectInst>(pointer)) {
    const Place taken = trace(choice->getTrueValue());
    const Place other = trace(choice->getFalseValue());
    moveAfter(builder, *pointer, kernel_);
    const auto choose = [&](Value* a, Value* b) {
      return a == b ? a : builder.CreateSelect(choice->getCondition(), a, b);
    };
    place = {choose(taken.object, other.object), choose(taken.offset, other.offset),
             choose(taken.extent, other.extent)};
  } else if (Value* parent = parentOf(pointer)) {
    place = trace(parent);
    moveAfter(builder, *pointer, kernel_);
    if (auto* step = dyn_cast<GEPOperator>(pointer)) {
      place.offset = builder.CreateAdd(place.offset,
                                       emitGEPOffset(&builder, kernel_.getDataLayout(), step, /*NoAssumptions=*/true));
    } else if (auto* made = dyn_cast<IntToPtrInst>(pointer)) {
      place.offset =
          builder.CreateAdd(place.offset, builder.CreateSub(made->getOperand(0), addressOf(builder, parent)));
    }
  } else {
    moveAfter(builder, *pointer, kernel_);
    place = traceRoot(builder, *pointer);
  }
  // A phi on the way may have led back here.
  return places_.try_emplace(pointer, place).first->second;
}

Place Provenance::tracePhi(PHINode& phi) {
  IRBuilder<> builder(&phi);
  const auto mirror = [&](Type* type) { return builder.CreatePHI(type, phi.getNumIncomingValues()); };
  Place place;
  // An object that is the same on every path stays a constant.
  const auto roots = rootsOf(&phi);
  if (roots.size() == 1) {
    place = trace(roots.front());
  } else {
    place = {.object = mirror(builder.getInt32Ty()), .extent = mirror(builder.getInt64Ty())};
  }
  place.offset = mirror(builder.getInt64Ty());
  places_[&phi] = place;
  for (const auto [incoming, from] : zip(phi.incoming_values(), phi.blocks())) {
    const Place next = trace(incoming);
    cast<PHINode>(place.offset)->addIncoming(next.offset, from);
    if (roots.size() == 1) continue;
    cast<PHINode>(place.object)->addIncoming(next.object, from);
    cast<PHINode>(place.extent)->addIncoming(next.extent, from);
  }
  return place;
}

Place Provenance::traceRoot(IRBuilderBase& builder, Value& root) {
  const unsigned object = classify(root).value_or(kPlumbSystemObject);
  if (object == kPlumbSystemObject) return lookUp(builder, root);
  const protocol::CheckedObject& about = shared_.table.objects[object];
  if (about.kind == ObjectKind::Argument) {
    Value* places =
        loadAbiField(builder, builder.getPtrTy(), checkedLaunch(builder), offsetof(PlumbCheckedLaunch, places));
    const auto field = [&](size_t offset) {
      return loadAbiField(builder, builder.getInt64Ty(), places, object * sizeof(PlumbPlace) + offset);
    };
    const ArgumentKind kind = shared_.kernel.arguments[about.argument].kind;
    const bool may_be_inside = kind == ArgumentKind::Global || kind == ArgumentKind::Constant;
    return {
        builder.getInt32(object), may_be_inside ? field(offsetof(PlumbPlace, offset)) : builder.getInt64(0),
        kind == ArgumentKind::Local && shared_.checks_all ? builder.getInt64(0) : field(offsetof(PlumbPlace, extent))};
  }
  const bool is_open = !shared_.checks_all || about.kind == ObjectKind::Constant;
  return {builder.getInt32(object), builder.getInt64(0), builder.getInt64(is_open ? about.bytes : 0)};
}

Place Provenance::lookUp(IRBuilderBase& builder, Value& pointer) {
  if (addresses_ == nullptr) {
    addresses_ = createVariable(builder, builder.getInt64Ty());
    located_ = createVariable(builder, ArrayType::get(builder.getInt64Ty(), sizeof(PlumbPlace) / sizeof(uint64_t)));
  }
  auto* load = dyn_cast<LoadInst>(&pointer);
  callChecker(builder, PLUMBCL_CHECKER(locate), nullptr,
              {checkedLaunch(builder), addresses_,
               load != nullptr ? addressOf(builder, load->getPointerOperand()) : builder.getInt64(0),
               addressOf(builder, &pointer), located_});
  const auto field = [&](Type* type, size_t offset) {
    return builder.CreateLoad(type, builder.CreatePtrAdd(located_, builder.getInt64(offset)));
  };
  return {field(builder.getInt32Ty(), offsetof(PlumbPlace, object)),
          field(builder.getInt64Ty(), offsetof(PlumbPlace, offset)),
          field(builder.getInt64Ty(), offsetof(PlumbPlace, extent))};
}

void Provenance::keepStoredPointer(StoreInst& store) const {
  const Place* place = placeOf(store.getValueOperand());
  if (place == nullptr) return;
  IRBuilder<> builder(&store);
  insertRarely(builder, builder.CreateICmpUGE(place->offset, place->extent), [&] {
    callChecker(builder, PLUMBCL_CHECKER(keep_pointer), nullptr,
                {checkedLaunch(builder), addressOf(builder, store.getPointerOperand()),
                 addressOf(builder, store.getValueOperand()), place->object, place->offset});
  });
}

void Provenance::listVariables() {
  if (addresses_ == nullptr) return;
  IRBuilder<> builder(kernel_.getContext());
  const uint64_t count = shared_.table.objects.size();
  addresses_->setAllocatedType(ArrayType::get(builder.getInt64Ty(), count));
  SmallVector<Value*> roots(make_pointer_range(kernel_.args()));
  append_range(roots, variables_);
  append_range(roots, findMarkers(kernel_, Marker::Object));
  BitVector listed(count);
  for (Value* root : roots) {
    const unsigned object = objectOf(*root);
    if (object == kPlumbNullObject || listed[object]) continue;
    listed.set(object);
    moveAfter(builder, *root, kernel_);
    builder.CreateStore(addressOf(builder, root), builder.CreateConstGEP1_32(builder.getInt64Ty(), addresses_, object));
  }
  moveAfter(builder, *addresses_, kernel_);
  builder.CreateMemSet(addresses_, builder.getInt8(0), count * sizeof(uint64_t), Align(8));
}

}  // namespace plumbcl::compiler
