#include "compiler/vectorize/bundle.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/memory.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "bundle-accesses";
constexpr size_t kMostBundled = 16;

struct Member {
  Instruction* access;
  int64_t offset;
};

// Loads, or stores, of one size at constant offsets from one address, with nothing between them to stop them moving.
struct Group {
  Value* base;
  int64_t bytes;
  bool writes;
  SmallVector<Member, 4> members;
};

Member splitAddress(Instruction& access, Value*& base) {
  APInt offset(64, 0);
  base = getLoadStorePointerOperand(&access)->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
  return {&access, offset.getSExtValue()};
}

bool conflicts(const Group& group, Instruction& other) {
  if (!(group.writes ? other.mayReadOrWriteMemory() : other.mayWriteToMemory())) return false;
  if (!isPlainAccess(other)) return true;
  Value* base = nullptr;
  const int64_t start = splitAddress(other, base).offset;
  if (base == group.base) {
    // Later loads of the group would move above a store; stores move down past what is already here.
    const int64_t end = start + other.getDataLayout().getTypeStoreSize(getLoadStoreType(&other));
    return !group.writes || any_of(group.members, [&](const Member& member) {
      return member.offset < end && start < member.offset + group.bytes;
    });
  }
  const Value* ours = getUnderlyingObject(group.base);
  const Value* theirs = getUnderlyingObject(base);
  return ours == theirs || !isa<Argument>(ours) || !isa<Argument>(theirs) ||
         !(isIdentifiedObject(ours) || isIdentifiedObject(theirs));
}

void merge(const Group& group, ArrayRef<Member> run) {
  const auto inOrder = [](const Member& a, const Member& b) { return a.access->comesBefore(b.access); };
  IRBuilder<> builder((group.writes ? max_element(run, inOrder) : min_element(run, inOrder))->access);
  Type* element = getLoadStoreType(run.front().access);
  auto* type = FixedVectorType::get(element, run.size());
  Value* address =
      run.front().offset == 0 ? group.base : builder.CreatePtrAdd(group.base, builder.getInt64(run.front().offset));
  const Align alignment = getLoadStoreAlignment(run.front().access);
  Value* vector =
      group.writes ? static_cast<Value*>(PoisonValue::get(type)) : builder.CreateAlignedLoad(type, address, alignment);
  for (const auto [index, member] : enumerate(run)) {
    if (group.writes) {
      vector = builder.CreateInsertElement(vector, builder.CreateBitCast(member.access->getOperand(0), element), index);
    } else {
      member.access->replaceAllUsesWith(
          builder.CreateBitCast(builder.CreateExtractElement(vector, index), member.access->getType()));
    }
  }
  if (group.writes) builder.CreateAlignedStore(vector, address, alignment);
  for (const Member& member : run) member.access->eraseFromParent();
}

void mergeRuns(Group& group, Remarks& remarks) {
  llvm::sort(group.members, [](const Member& a, const Member& b) { return a.offset < b.offset; });
  for (ArrayRef<Member> rest = group.members; !rest.empty();) {
    size_t length = 1;
    while (length < std::min(rest.size(), kMostBundled) && rest[length].offset == rest[length - 1].offset + group.bytes)
      ++length;
    if (length > 1) {
      remarks.applied(kPass, rest.front().access, Twine(length) + " neighbouring accesses are made as one");
      merge(group, rest.take_front(length));
    }
    rest = rest.drop_front(length);
  }
}

bool wantsBundling(Instruction& access, const Shapes& shapes) {
  if (!isPlainAccess(access)) return false;
  const Type* type = getLoadStoreType(&access);
  return (type->isIntegerTy() || type->isFloatingPointTy()) && patternOf(access, shapes) >= AccessPattern::Interleaved;
}

void findGroups(BasicBlock& block, const Shapes& shapes, std::vector<Group>& groups) {
  SmallVector<size_t> open;
  for (Instruction& instruction : block) {
    erase_if(open, [&](size_t index) { return conflicts(groups[index], instruction); });
    if (!wantsBundling(instruction, shapes)) continue;
    Group own{
        .bytes = static_cast<int64_t>(instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction))),
        .writes = isa<StoreInst>(instruction)};
    const Member member = splitAddress(instruction, own.base);
    const auto* found = find_if(open, [&](size_t index) {
      return groups[index].base == own.base && groups[index].bytes == own.bytes && groups[index].writes == own.writes;
    });
    if (found == open.end()) {
      found = &open.emplace_back(groups.size());
      groups.push_back(own);
    }
    groups[*found].members.push_back(member);
  }
}

void loadAsScalars(LoadInst& load) {
  IRBuilder<> builder(&load);
  auto* type = cast<FixedVectorType>(load.getType());
  Value* vector = PoisonValue::get(type);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    Value* address = builder.CreateConstGEP1_64(type->getElementType(), load.getPointerOperand(), index);
    vector = builder.CreateInsertElement(vector, builder.CreateAlignedLoad(type->getElementType(), address, Align(1)),
                                         index);
  }
  load.replaceAllUsesWith(vector);
  load.eraseFromParent();
}

void moveAsWords(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const uint64_t bits = type->getPrimitiveSizeInBits();
  if (!type->isVectorTy() || type->isPtrOrPtrVectorTy() || type->getScalarSizeInBits() >= 32 ||
      (bits != 16 && bits % 32 != 0))
    return;
  IRBuilder<> builder(&access);
  Type* words =
      bits <= 32 ? static_cast<Type*>(builder.getIntNTy(bits)) : FixedVectorType::get(builder.getInt32Ty(), bits / 32);
  if (isa<StoreInst>(access)) return access.setOperand(0, builder.CreateBitCast(access.getOperand(0), words));
  Value* loaded = builder.CreateAlignedLoad(words, access.getOperand(0), getLoadStoreAlignment(&access));
  access.replaceAllUsesWith(builder.CreateBitCast(loaded, type));
  access.eraseFromParent();
}

}  // namespace

void bundleAccesses(Function& region, const Shapes& shapes, Remarks& remarks) {
  if (!remarks.enabled(kPass)) return;
  std::vector<Group> groups;
  SmallVector<LoadInst*> uniform_vectors;
  for (BasicBlock& block : region) {
    findGroups(block, shapes, groups);
    for (Instruction& instruction : block) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load != nullptr && load->getType()->isVectorTy() && shapes.of(load).isUniform() && isPlainAccess(*load))
        uniform_vectors.push_back(load);
    }
  }
  for (Group& group : groups) mergeRuns(group, remarks);
  for (LoadInst* load : uniform_vectors) loadAsScalars(*load);
  for (Instruction& access : make_early_inc_range(instructions(region))) {
    if (isPlainAccess(access)) moveAsWords(access);
  }
}

}  // namespace plumbcl::compiler
