#include "compiler/simplify/addresses.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/Local.h>

#include <numeric>

#include "compiler/primitives.h"
#include "compiler/simplify/linear_form.h"
#include "compiler/simplify/respell.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kSmallRoot = "plumb.small";
constexpr StringLiteral kSlotArrays = "plumb.slots";
// What may be moved out of an index and into the constant, within the slack of protocol::kSmallLimit.
constexpr uint64_t kMostFoldedBytes = uint64_t{1} << 24;

bool isNear(uint64_t offset) { return std::min(offset, -offset) <= kMostFoldedBytes; }

bool isMarked(const Value* value, StringRef mark) {
  const auto* parameter = dyn_cast<Argument>(value);
  return parameter != nullptr && parameter->getParent()->getAttributes().hasParamAttr(parameter->getArgNo(), mark);
}

bool isSmallRoot(const Value* value) {
  if (const auto* load = dyn_cast<LoadInst>(value)) return load->hasMetadata(kSmallRoot);
  return isMarked(value, kSmallRoot) || isa<GlobalVariable, UndefValue, ConstantPointerNull>(value);
}

bool isAddressArithmetic(const Value* value) { return isa<GEPOperator, AddrSpaceCastOperator>(value); }

// The roots that a pointer may be derived from, or nothing when one of them is not small.
std::optional<SmallSetVector<Value*, 2>> findRoots(const Value& pointer) {
  SmallSetVector<Value*, 2> roots;
  SmallSetVector<const Value*, 8> seen;
  seen.insert(&pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    const Value* value = seen[next];
    if (isAddressArithmetic(value)) {
      seen.insert(cast<User>(value)->getOperand(0));
    } else if (isa<PHINode, SelectInst>(value)) {
      seen.insert_range(drop_begin(cast<User>(value)->operand_values(), isa<SelectInst>(value) ? 1 : 0));
    } else if (!isSmallRoot(value)) {
      return std::nullopt;
    } else if (!isa<UndefValue>(value)) {
      roots.insert(const_cast<Value*>(value));
    }
  }
  return roots;
}

class AddressRewriter {
 public:
  explicit AddressRewriter(Function& function) : layout_(function.getDataLayout()), builder_(function.getContext()) {
    for (const Argument& parameter : function.args()) ranks_[&parameter] = ranks_.size();
    for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      for (const Instruction& instruction : *block) ranks_[&instruction] = ranks_.size();
    }
  }

  void rewrite(Use& pointer) {
    builder_.SetInsertPoint(cast<Instruction>(pointer.getUser()));
    const Parts parts = decompose(pointer.get());
    LinearForm index = indexOf(parts, parts.scale);
    uint64_t offset = parts.offset;
    const uint64_t foldable = SignExtend64<32>(index.constant) * parts.scale;
    if (isNear(offset + foldable)) {
      offset += foldable;
      index.constant = 0;
    } else if (!isNear(offset)) {
      return pointer.set(builder_.CreatePtrAdd(parts.root, byteOffset(parts)));
    }
    Value* address = parts.root;
    if (!index.terms.empty() || index.constant != 0) {
      address = builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), parts.scale), address, emit(index));
    }
    pointer.set(offset == 0 ? address : builder_.CreatePtrAdd(address, builder_.getInt64(offset)));
  }

 private:
  // root + sum(index * bytes) + offset, where `scale` divides each `bytes`. A scale must come from a getelementptr:
  // one from inside an index would have been applied before that index wrapped.
  struct Parts {
    Value* root = nullptr;
    SmallVector<std::pair<Value*, uint64_t>, 2> indices;
    // In all 64 bits: a scaled index can cancel a multiple of 2^32 without wrapping.
    uint64_t offset = 0;
    uint64_t scale = 0;

    void add(Value* index, uint64_t bytes) {
      indices.emplace_back(index, bytes);
      scale = std::gcd(scale, bytes);
    }
  };

  Parts decompose(Value* pointer) {
    Parts parts;
    for (; isAddressArithmetic(pointer); pointer = cast<User>(pointer)->getOperand(0)) {
      const auto* step = dyn_cast<GEPOperator>(pointer);
      if (step == nullptr) continue;
      SmallMapVector<Value*, APInt, 4> variable;
      APInt fixed(64, 0);
      step->collectOffset(layout_, 64, variable, fixed);
      for (const auto& [index, bytes] : variable) parts.add(index, bytes.getZExtValue());
      parts.offset += fixed.getZExtValue();
    }
    parts.root = pointer;
    if (isa<PHINode, SelectInst>(pointer)) {
      const auto [root, bytes] = splitChoice(cast<Instruction>(*pointer));
      parts.root = root;
      parts.add(bytes, 1);
    }
    parts.scale = std::max<uint64_t>(parts.scale, 1);
    return parts;
  }

  static LinearForm indexOf(const Parts& parts, uint64_t scale) {
    LinearForm form;
    for (const auto& [index, bytes] : parts.indices) form.add(index, bytes / scale);
    return form;
  }

  Value* byteOffset(const Parts& parts) {
    LinearForm form = indexOf(parts, 1);
    form.constant += parts.offset;
    return emit(form);
  }

  // Earlier definitions are summed first, so that what a loop does not change can be hoisted and shared.
  Value* emit(const LinearForm& form) {
    auto terms = to_vector(form.terms);
    llvm::sort(terms, [&](const auto& a, const auto& b) { return ranks_.lookup(a.first) < ranks_.lookup(b.first); });
    Value* total = nullptr;
    const auto accumulate = [&](Value* part) { total = total == nullptr ? part : builder_.CreateAdd(total, part); };
    for (const auto& [term, factor] : terms) {
      Value* narrowed = narrow(term);
      accumulate(factor == 1 ? narrowed : builder_.CreateMul(narrowed, builder_.getInt32(factor)));
    }
    if (total == nullptr || form.constant != 0) accumulate(builder_.getInt32(form.constant));
    return total;
  }

  Value* lowBits(Value* value) {
    LinearForm form;
    form.add(value, 1);
    return emit(form);
  }

  // A term's low 32 bits, computed without going through 64 where that could hide a stride.
  Value* narrow(Value* term) {
    auto* instruction = dyn_cast<Instruction>(term);
    if (term->getType()->isIntegerTy(32)) return term;
    const bool is_product = instruction != nullptr && instruction->getOpcode() == Instruction::Mul;
    if (!is_product && !isa<PHINode, SelectInst>(term)) return builder_.CreateTrunc(term, builder_.getInt32Ty());
    if (Value* known = narrowed_.lookup(term)) return known;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(instruction);
    if (auto* phi = dyn_cast<PHINode>(term)) {
      PHINode* narrow_phi = mirror(*phi, builder_.getInt32Ty());
      narrowed_[term] = narrow_phi;
      forEachEdge(*phi, [&](Value* incoming, BasicBlock* from) {
        narrow_phi->setIncomingValueForBlock(from, lowBits(incoming));
      });
      return narrow_phi;
    }
    Value* left = lowBits(instruction->getOperand(is_product ? 0 : 1));
    Value* right = lowBits(instruction->getOperand(is_product ? 1 : 2));
    Value* result =
        is_product ? builder_.CreateMul(left, right) : builder_.CreateSelect(instruction->getOperand(0), left, right);
    ranks_[result] = ranks_.lookup(term);
    return narrowed_[term] = result;
  }

  // A phi or select of pointers as a root and a byte offset. The root is a choice too, unless it is always the same.
  std::pair<Value*, Value*> splitChoice(Instruction& choice) {
    if (const auto known = choices_.find(&choice); known != choices_.end()) return known->second;
    const auto roots = *findRoots(choice);
    Value* root = roots.size() == 1 ? roots.front() : nullptr;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(&choice);
    const auto rootOf = [&](const Parts& parts) { return builder_.CreateAddrSpaceCast(parts.root, choice.getType()); };

    if (auto* phi = dyn_cast<PHINode>(&choice)) {
      PHINode* bytes = mirror(*phi, builder_.getInt32Ty());
      PHINode* root_phi = root == nullptr ? mirror(*phi, phi->getType()) : nullptr;
      choices_[phi] = {root == nullptr ? root_phi : root, bytes};
      forEachEdge(*phi, [&](Value* incoming, BasicBlock* from) {
        const Parts parts = decompose(incoming);
        bytes->setIncomingValueForBlock(from, byteOffset(parts));
        if (root_phi != nullptr) root_phi->setIncomingValueForBlock(from, rootOf(parts));
      });
      return choices_[phi];
    }
    const Parts taken = decompose(choice.getOperand(1));
    const Parts other = decompose(choice.getOperand(2));
    if (root == nullptr) root = builder_.CreateSelect(choice.getOperand(0), rootOf(taken), rootOf(other));
    Value* taken_bytes = byteOffset(taken);
    Value* bytes = builder_.CreateSelect(choice.getOperand(0), taken_bytes, byteOffset(other));
    ranks_[bytes] = ranks_.lookup(&choice);
    return choices_[&choice] = {root, bytes};
  }

  PHINode* mirror(PHINode& phi, Type* type) {
    PHINode* copy = builder_.CreatePHI(type, phi.getNumIncomingValues());
    for (BasicBlock* from : phi.blocks()) copy->addIncoming(PoisonValue::get(type), from);
    ranks_[copy] = ranks_.lookup(&phi);
    return copy;
  }

  void forEachEdge(PHINode& phi, function_ref<void(Value*, BasicBlock*)> action) {
    for (BasicBlock* from : phi.blocks()) {
      builder_.SetInsertPoint(from->getTerminator());
      action(phi.getIncomingValueForBlock(from), from);
    }
  }

  const DataLayout& layout_;
  IRBuilder<> builder_;
  DenseMap<const Value*, unsigned> ranks_;
  DenseMap<Value*, Value*> narrowed_;
  DenseMap<Value*, std::pair<Value*, Value*>> choices_;
};

void widenIndices(GetElementPtrInst& address) {
  IRBuilder<> builder(&address);
  for (Use& index : address.indices()) {
    if (!isa<Constant>(index)) index.set(builder.CreateSExt(index, builder.getInt64Ty()));
  }
}

}  // namespace

void markSmallRoot(Value& pointer) {
  if (auto* parameter = dyn_cast<Argument>(&pointer)) {
    parameter->addAttr(Attribute::get(pointer.getContext(), kSmallRoot));
  } else {
    cast<LoadInst>(pointer).setMetadata(kSmallRoot, MDNode::get(pointer.getContext(), {}));
  }
}

void markSlotArrays(Argument& pointer) { pointer.addAttr(Attribute::get(pointer.getContext(), kSlotArrays)); }

bool hasMargin(const Value& pointer, uint64_t bytes) {
  if (pointer.getType()->getPointerAddressSpace() == kLocal) return bytes <= kPlumbLocalMargin;
  return isMarked(getUnderlyingObject(&pointer), kSlotArrays);
}

bool pointsIntoSmallObject(const Value& pointer) { return findRoots(pointer).has_value(); }

Use* accessedPointer(Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return &instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? &instruction.getOperandUse(0) : nullptr;
}

bool followsUnknownPointer(Instruction& instruction) {
  const auto isUnknown = [](const Value* value) {
    return value->getType()->isPointerTy() &&
           !isa<Argument, GlobalVariable, ConstantPointerNull>(getUnderlyingObject(value, /*MaxLookup=*/0));
  };
  if (auto* call = dyn_cast<CallInst>(&instruction))
    return call->mayReadOrWriteMemory() && !call->isLifetimeStartOrEnd() && any_of(call->args(), isUnknown);
  const Use* pointer = accessedPointer(instruction);
  return pointer != nullptr && isUnknown(*pointer);
}

std::optional<SmallVector<Instruction*>> findAllAccesses(Value& root) {
  SmallVector<Instruction*> accesses;
  SmallVector<Value*> derived{&root};
  while (!derived.empty()) {
    for (const Use& use : derived.pop_back_val()->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (accessedPointer(*user) == &use) {
        accesses.push_back(user);
      } else if (isAddressArithmetic(user)) {
        derived.push_back(user);
      } else {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

void rootAddresses(Function& function) {
  respellIndices(function);
  SmallVector<Use*> pointers;
  for (Instruction& instruction : instructions(function)) {
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) widenIndices(*address);
    Use* pointer = accessedPointer(instruction);
    if (pointer != nullptr && pointsIntoSmallObject(**pointer)) pointers.push_back(pointer);
  }
  AddressRewriter rewriter(function);
  for (Use* pointer : pointers) rewriter.rewrite(*pointer);
}

std::optional<RootedAddress> matchRootedAddress(Value& pointer, const DataLayout& layout) {
  APInt offset(64, 0);
  auto* address = dyn_cast<GetElementPtrInst>(&pointer);
  if (address != nullptr && address->accumulateConstantOffset(layout, offset)) {
    address = dyn_cast<GetElementPtrInst>(address->getPointerOperand());
  }
  if (address == nullptr || address->getNumIndices() != 1 || !address->getOperand(1)->getType()->isIntegerTy(32)) {
    return std::nullopt;
  }
  return RootedAddress{address->getPointerOperand(), address->getOperand(1),
                       layout.getTypeAllocSize(address->getSourceElementType()), offset.getSExtValue()};
}

}  // namespace plumbcl::compiler
