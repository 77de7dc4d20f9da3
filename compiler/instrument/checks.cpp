// Every check: each access goes through the runtime, and each value carries its definedness.
//
// Two kinds of access need no call. A private variable keeps its poison beside it, where LLVM can still promote both;
// and a read of memory that is all defined and that the kernel cannot write needs only its bounds.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstVisitor.h>

#include "compiler/instrument/definedness.h"
#include "compiler/instrument/images.h"
#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/subscripts.h"
#include "compiler/ir_utilities.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

class Checker : public InstVisitor<Checker> {
 public:
  Checker(Function& kernel, ArrayRef<Instruction*> code, Instrumentation& shared)
      : shared_(shared),
        builder_(kernel.getContext()),
        definedness_(code,
                     [](Instruction& instruction) {
                       const auto* call = dyn_cast<CallInst>(&instruction);
                       const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
                       return callee != nullptr ? callee->getName().contains("read_image")
                                                : !accessesOf(instruction).empty();
                     }),
        provenance_(kernel, code, shared) {
    builder_.SetInsertPoint(kernel.front().getFirstNonPHIOrDbgOrAlloca());
    exchange_ = createVariable(builder_, builder_.getInt64Ty());
    exchange_->setAlignment(Align(16));
    for (AllocaInst* variable : provenance_.variables()) makeRoomForPoison(*variable);
  }

  void run(ArrayRef<Instruction*> code) {
    for (Instruction* instruction : code) {
      builder_.SetInsertPoint(instruction);
      visit(*instruction);
    }
    definedness_.finishPhis();
    provenance_.listVariables();
    exchange_->setAllocatedType(ArrayType::get(builder_.getInt8Ty(), 2 * longest_value_ + sizeof(uint64_t)));
    // Last, since both analyses know values by their old names.
    for (const auto& [instruction, value] : replaced_) replaceInstruction(*instruction, value);
  }

  void visitInstruction(Instruction& instruction) { definedness_.propagate(instruction); }

  void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional()) checkBranch(branch, branch.getCondition());
  }
  void visitSwitchInst(SwitchInst& branch) { checkBranch(branch, branch.getCondition()); }

  void visitLoadInst(LoadInst& load) {
    Type* type = load.getType();
    if (const Value* source = uninitialisedSource(*load.getPointerOperand())) {
      definedness_.set(load, wholeShadow(builder_, type, originOf(*source)));
      replaced_.emplace_back(&load, Constant::getNullValue(type));
      return;
    }
    if (load.isAtomic()) return checkAtomic(load, {});
    const std::optional<Target> target = aim(load, accessesOf(load).front());
    if (!target) return;

    const auto direct = [&]() -> Values {
      const Shadow shadow = target->variable != nullptr ? loadPrivateShadow(*target, type) : cleanShadow(type);
      return {builder_.Insert(load.clone()), shadow.poison, shadow.origin};
    };
    const auto ask = [&]() -> Values {
      Value* origin = callAbout(*target, PLUMBCL_CHECKER(load), builder_.getInt64Ty(), {exchange_});
      return {loadAt(type, exchange_, 0), loadAt(poisonType(type), exchange_, roomFor(type)), origin};
    };
    const Values result = insertChoice(builder_, mayGoDirect(*target), direct, ask);
    definedness_.set(load, {result[1], result[2]});
    replaced_.emplace_back(&load, result[0]);
  }

  void visitStoreInst(StoreInst& store) {
    Value* value = store.getValueOperand();
    provenance_.keepStoredPointer(store);
    builder_.SetInsertPoint(&store);
    if (store.isAtomic()) return checkAtomic(store, value);
    const std::optional<Target> target = aim(store, accessesOf(store).front());
    if (!target) return;

    const Shadow shadow = definedness_.of(value);
    const auto direct = [&]() -> Values {
      builder_.Insert(store.clone());
      storeAt(shadow.poison, target->address, strideOf(*target->variable));
      if (!shadow.isClean()) notePrivateOrigin(*target->variable, shadow.origin);
      return {};
    };
    const auto ask = [&]() -> Values {
      const uint64_t bytes = roomFor(value->getType());
      // An aggregate leaves its padding unwritten.
      if (value->getType()->isAggregateType())
        builder_.CreateMemSet(exchange_, builder_.getInt8(0), 2 * bytes, Align(1));
      storeAt(value, exchange_, 0);
      storeAt(shadow.poison, exchange_, bytes);
      storeAt(shadow.origin, exchange_, 2 * bytes);
      callAbout(*target, PLUMBCL_CHECKER(store), nullptr, {exchange_});
      return {};
    };
    insertChoice(builder_, target->variable != nullptr ? mayGoDirect(*target) : builder_.getFalse(), direct, ask);
    replaced_.emplace_back(&store, nullptr);
  }

  void visitAtomicRMWInst(AtomicRMWInst& update) { checkAtomic(update, update.getValOperand()); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst& exchange) { checkAtomic(exchange, exchange.getNewValOperand()); }

  void visitMemSetInst(MemSetInst& fill) {
    const std::optional<Target> target = aim(fill, accessesOf(fill).front());
    if (!target) return;
    const auto direct = [&]() -> Values {
      builder_.Insert(fill.clone());
      builder_.CreateMemSet(privatePoison(*target), builder_.getInt8(0), fill.getLength(), Align(1));
      return {};
    };
    const auto ask = [&]() -> Values {
      callAbout(*target, PLUMBCL_CHECKER(fill), nullptr,
                {builder_.CreateZExt(fill.getValue(), builder_.getInt32Ty()), target->bytes});
      return {};
    };
    insertChoice(builder_, target->variable != nullptr ? mayGoDirect(*target) : builder_.getFalse(), direct, ask);
    replaced_.emplace_back(&fill, nullptr);
  }

  void visitMemTransferInst(MemTransferInst& copy) {
    replaced_.emplace_back(&copy, nullptr);
    if (const Value* source = uninitialisedSource(*copy.getRawSource())) return declare(copy, *source);
    const auto accesses = accessesOf(copy);
    for (const Access& access : accesses) requireDefined(copy, SiteKind::Address, definedness_.of(*access.pointer));
    const Target to = aimAnywhere(copy, accesses[0]);
    const Target from = aimAnywhere(copy, accesses[1]);
    const auto direct = [&]() -> Values {
      builder_.Insert(copy.clone());
      if (from.variable == nullptr) {
        builder_.CreateMemSet(privatePoison(to), builder_.getInt8(0), copy.getLength(), Align(1));
      } else {
        builder_.CreateMemMove(privatePoison(to), Align(1), privatePoison(from), Align(1), copy.getLength());
        notePrivateOrigin(*to.variable, loadAt(builder_.getInt64Ty(), from.variable, 2 * strideOf(*from.variable)));
      }
      return {};
    };
    const auto ask = [&]() -> Values {
      callAbout(to, PLUMBCL_CHECKER(copy), nullptr, {from.place.object, from.place.offset, from.address, to.bytes});
      return {};
    };
    insertChoice(builder_,
                 to.variable != nullptr ? builder_.CreateAnd(mayGoDirect(to), mayGoDirect(from)) : builder_.getFalse(),
                 direct, ask);
  }

  void visitCallInst(CallInst& call) {
    if (isMarker(call, Marker::Output)) {
      requireDefined(call, static_cast<SiteKind>(literalOperand(call, 1)), definedness_.of(call.getArgOperand(0)));
      replaced_.emplace_back(&call, nullptr);
    } else if (isMarker(call, Marker::Fault)) {
      checkFault(call);
    } else if (const std::optional<PixelAccess> access = checkCoordinates(call, provenance_, shared_)) {
      builder_.SetInsertPoint(&call);
      checkPixel(call, *access);
    } else if (call.isIndirectCall()) {
      trustCallback(call);
    } else {
      definedness_.propagate(call);
    }
  }

 private:
  // One access, ready to be checked.
  struct Target {
    Value* site;
    Place place;
    Value* address;
    Value* bytes;
    unsigned alignment;
    // When it is certain to be in this private variable.
    AllocaInst* variable;
    // An i1.
    Value* subscripts_fit;
  };

  uint64_t sizeOf(const AllocaInst& variable) const {
    return shared_.table.objects[provenance_.objectOf(variable)].bytes;
  }
  uint64_t strideOf(const AllocaInst& variable) const { return alignTo(sizeOf(variable), kPlumbPrivateGranule); }

  uint64_t roomFor(Type* type) {
    const uint64_t bytes = exchange_->getDataLayout().getTypeStoreSize(type);
    longest_value_ = std::max(longest_value_, bytes);
    return bytes;
  }

  Value* at(Value* address, uint64_t offset) { return builder_.CreatePtrAdd(address, builder_.getInt64(offset)); }
  Value* loadAt(Type* type, Value* address, uint64_t offset) {
    return builder_.CreateAlignedLoad(type, at(address, offset), Align(1));
  }
  void storeAt(Value* value, Value* address, uint64_t offset) {
    builder_.CreateAlignedStore(value, at(address, offset), Align(1));
  }

  void makeRoomForPoison(AllocaInst& variable) {
    const uint64_t stride = strideOf(variable);
    variable.setAllocatedType(ArrayType::get(builder_.getInt8Ty(), 2 * stride + sizeof(uint64_t)));
    variable.setOperand(0, builder_.getInt32(1));
    const auto start = variable.getParent()->getFirstNonPHIOrDbgOrAlloca();
    builder_.SetInsertPoint(variable.comesBefore(&*start) ? start : std::next(variable.getIterator()));
    storeAt(builder_.getInt64(0), &variable, 2 * stride);
    // The user's variables get theirs where they are declared.
    if (noteOf(variable).declaration == 0)
      builder_.CreateMemSet(at(&variable, stride), builder_.getInt8(0), stride, Align(1));
  }

  Value* privatePoison(const Target& target) { return at(target.address, strideOf(*target.variable)); }

  Shadow loadPrivateShadow(const Target& target, Type* type) {
    Value* poison = loadAt(poisonType(type), privatePoison(target), 0);
    Value* origin = loadAt(builder_.getInt64Ty(), target.variable, 2 * strideOf(*target.variable));
    return {poison, builder_.CreateSelect(hasPoison(builder_, poison), origin, builder_.getInt64(0))};
  }

  // A variable remembers only where its latest poison came from.
  void notePrivateOrigin(AllocaInst& variable, Value* origin) {
    const uint64_t offset = 2 * strideOf(variable);
    Value* before = loadAt(builder_.getInt64Ty(), &variable, offset);
    storeAt(builder_.CreateSelect(builder_.CreateIsNull(origin), before, origin), &variable, offset);
  }

  Value* originOf(const Value& source) {
    const unsigned declaration = literalOperand(source, 0);
    const auto [known, is_new] = declared_objects_.try_emplace(declaration);
    if (is_new) known->second = shared_.addObject(shared_.declarations[declaration]);
    return builder_.getInt64(known->second);
  }

  // Uninitialised memory reads as zero, so that a run can be repeated.
  void declare(MemTransferInst& copy, const Value& source) {
    AllocaInst* variable = provenance_.variableOf(copy.getRawDest());
    builder_.CreateMemSet(copy.getRawDest(), builder_.getInt8(0), copy.getLength(), Align(1));
    // A function's result may be built in a place that its caller chooses.
    if (variable == nullptr) return;
    builder_.CreateMemSet(at(copy.getRawDest(), strideOf(*variable)), builder_.getInt8(0xff), copy.getLength(),
                          Align(1));
    storeAt(originOf(source), variable, 2 * strideOf(*variable));
  }

  // The driver's own memory counts as the system's.
  Target aimAnywhere(Instruction& instruction, const Access& access) {
    Value* address = *access.pointer;
    const Place* place = provenance_.placeOf(address);
    Target target{.site = shared_.addSite(instruction, access.site),
                  .place = place != nullptr
                               ? *place
                               : Place{builder_.getInt32(kPlumbSystemObject),
                                       builder_.CreatePtrToInt(address, builder_.getInt64Ty()), builder_.getInt64(0)},
                  .address = address,
                  .bytes = builder_.CreateZExt(access.bytes, builder_.getInt64Ty()),
                  .alignment = access.site.alignment,
                  .variable = provenance_.variableOf(address),
                  .subscripts_fit = builder_.getTrue()};
    for (const Subscript& subscript : subscriptsOf(address)) checkSubscript(target, subscript);
    return target;
  }

  void checkSubscript(Target& target, const Subscript& subscript) {
    Value* index = builder_.CreateSExt(subscript.index, builder_.getInt64Ty());
    Value* length = builder_.getInt64(subscript.length);
    Value* fits = builder_.CreateICmpULT(index, length);
    const auto ask = [&]() -> Values {
      return {callAbout(target, PLUMBCL_CHECKER(outside_array), builder_.getInt32Ty(), {target.bytes, index, length})};
    };
    target.place.object = insertChoice(builder_, fits, [&] { return Values{target.place.object}; }, ask).front();
    target.subscripts_fit = builder_.CreateAnd(fits, target.subscripts_fit);
  }

  std::optional<Target> aim(Instruction& instruction, const Access& access) {
    if (provenance_.placeOf(*access.pointer) == nullptr) return std::nullopt;
    requireDefined(instruction, SiteKind::Address, definedness_.of(*access.pointer));
    return aimAnywhere(instruction, access);
  }

  Value* mayGoDirect(const Target& target) {
    Value* extent = target.variable != nullptr ? builder_.getInt64(sizeOf(*target.variable)) : target.place.extent;
    Value* fits = fitsIn(builder_, target.place.offset, target.bytes, extent);
    if (fits == builder_.getFalse()) return fits;
    if (target.subscripts_fit != builder_.getTrue()) fits = builder_.CreateAnd(fits, target.subscripts_fit);
    if (target.alignment == 1) return fits;
    return builder_.CreateAnd(fits,
                              builder_.CreateIsNull(builder_.CreateAnd(target.place.offset, target.alignment - 1)));
  }

  Value* callAbout(const Target& target, size_t function, Type* result, ArrayRef<Value*> more) {
    SmallVector<Value*> arguments{checkedItem(builder_), target.site, target.place.object, target.place.offset,
                                  target.address};
    append_range(arguments, more);
    return callChecker(builder_, function, result, arguments);
  }

  void requireDefined(const Instruction& user, SiteKind kind, const Shadow& shadow) {
    if (shadow.isClean()) return;
    insertRarely(builder_, hasPoison(builder_, shadow.poison), [&] {
      callChecker(builder_, PLUMBCL_CHECKER(uninitialised), nullptr,
                  {checkedItem(builder_), shared_.addSite(user, {.kind = kind}), shadow.origin});
    });
  }

  void checkBranch(Instruction& branch, Value* condition) {
    if (noteOf(branch).builtin.empty()) requireDefined(branch, SiteKind::Branch, definedness_.of(condition));
  }

  void checkAtomic(Instruction& operation, Value* operand) {
    const Access access = accessesOf(operation).front();
    const std::optional<Target> target = aim(operation, access);
    if (!target) return;
    storeAt(operand != nullptr ? definedness_.of(operand).origin : builder_.getInt64(0), exchange_, 0);
    access.pointer->set(callAbout(*target, PLUMBCL_CHECKER(before_atomic), target->address->getType(), {exchange_}));
    if (operation.use_empty() && !access.site.acquires) return;
    definedness_.set(operation,
                     wholeShadow(builder_, operation.getType(), loadAt(builder_.getInt64Ty(), exchange_, 0)));
    builder_.SetInsertPoint(operation.getNextNode());
    callChecker(builder_, PLUMBCL_CHECKER(after_atomic), nullptr,
                {checkedItem(builder_), target->site, target->address});
  }

  // An uninitialised operand is reported as that, wherever it ends up.
  void checkFault(CallInst& marker) {
    Value* condition = marker.getArgOperand(0);
    insertRarely(builder_, condition, [&] {
      insertRarely(builder_, builder_.CreateNot(definedness_.of(condition).poison), [&] {
        Value* site = shared_.addSite(marker, {.kind = static_cast<SiteKind>(literalOperand(marker, 1)),
                                               .bytes = static_cast<uint32_t>(literalOperand(marker, 2))});
        callChecker(builder_, PLUMBCL_CHECKER(fault), nullptr,
                    {checkedItem(builder_), site, marker.getArgOperand(3), marker.getArgOperand(4)});
      });
    });
    replaced_.emplace_back(&marker, nullptr);
  }

  void checkPixel(CallInst& call, const PixelAccess& access) {
    Shadow where = definedness_.of(access.coordinates);
    if (access.axes == 3) where.poison = builder_.CreateShuffleVector(where.poison, {0, 1, 2});
    requireDefined(call, SiteKind::Address, where);

    const Shadow colour =
        access.colour != nullptr ? definedness_.of(access.colour) : cleanShadow(builder_.getInt32Ty());
    Value* poisoned = builder_.CreateIsNotNull(colour.poison);
    poisoned = builder_.CreateBitCast(poisoned, builder_.getIntNTy(poisoned->getType()->getPrimitiveSizeInBits()));
    const auto ask = [&]() -> Values {
      return {callChecker(builder_, PLUMBCL_CHECKER(pixel), builder_.getInt64Ty(),
                          {checkedItem(builder_), access.site, access.object, access.pixel[0], access.pixel[1],
                           access.pixel[2], builder_.CreateZExt(poisoned, builder_.getInt32Ty()), colour.origin})};
    };
    const Values origin = insertChoice(builder_, access.is_inside, ask, [&] { return Values{builder_.getInt64(0)}; });
    if (access.colour == nullptr) definedness_.set(call, wholeShadow(builder_, call.getType(), origin.front()));
  }

  // The runtime may fill a variable that it is given.
  void trustCallback(CallInst& call) {
    for (Value* argument : call.args()) {
      AllocaInst* variable = argument->getType()->isPointerTy() ? provenance_.variableOf(argument) : nullptr;
      if (variable == nullptr) continue;
      builder_.CreateMemSet(at(variable, strideOf(*variable)), builder_.getInt8(0), sizeOf(*variable), Align(1));
    }
  }

  Instrumentation& shared_;
  IRBuilder<> builder_;
  Definedness definedness_;
  Provenance provenance_;
  // Carries values to and from the runtime.
  AllocaInst* exchange_ = nullptr;
  uint64_t longest_value_ = 0;
  DenseMap<unsigned, unsigned> declared_objects_;
  SmallVector<std::pair<Instruction*, Value*>> replaced_;
};

}  // namespace

void checkEverything(Function& kernel, Instrumentation& shared) {
  SmallVector<Instruction*> code;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel))
    append_range(code, make_pointer_range(*block));
  Checker(kernel, code, shared).run(code);
}

}  // namespace plumbcl::compiler
