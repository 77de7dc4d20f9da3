#include "compiler/simplify/private_layout.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/simplify/addresses.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "interleave-private";

uint64_t bytesOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

// The size of the pieces to interleave: the commonest element. Zero when some access could straddle two pieces.
uint64_t chooseGranule(ArrayRef<Instruction*> accesses) {
  SmallMapVector<uint64_t, unsigned, 4> counts;
  for (const Instruction* access : accesses) {
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreType(access)->isAggregateType()) return 0;
    ++counts[access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)->getScalarType())];
  }
  if (counts.empty()) return 0;
  const uint64_t granule = max_element(counts, less_second())->first;
  const bool fits = all_of(accesses, [&](const Instruction* access) {
    const uint64_t bytes = bytesOf(*access);
    const bool splits = bytes % granule == 0 && !getLoadStoreType(access)->isPtrOrPtrVectorTy();
    return getLoadStoreAlignment(access) >= std::min(bytes, granule) && (bytes <= granule || splits);
  });
  return fits && isPowerOf2_64(granule) && granule <= 8 ? granule : 0;
}

void interleave(Instruction& access, Argument& array, uint64_t granule, Value* slot, Value* slots) {
  IRBuilder<> builder(&access);
  Value* offset = builder.getInt32(0);
  for (Value* step = getLoadStorePointerOperand(&access); step != &array; step = cast<User>(step)->getOperand(0)) {
    if (!isa<GetElementPtrInst>(step)) continue;
    Value* bytes = emitGEPOffset(&builder, access.getDataLayout(), cast<User>(step), /*NoAssumptions=*/true);
    offset = builder.CreateAdd(builder.CreateTrunc(bytes, builder.getInt32Ty()), offset);
  }
  IntegerType* piece_type = builder.getIntNTy(8 * granule);
  Value* element = builder.CreateLShr(offset, Log2_64(granule), "", /*isExact=*/bytesOf(access) >= granule);
  const auto addressOf = [&](unsigned piece) {
    Value* row = builder.CreateMul(builder.CreateAdd(element, builder.getInt32(piece)), slots);
    return builder.CreateGEP(piece_type, &array, builder.CreateAdd(row, slot));
  };

  if (bytesOf(access) <= granule) {
    Value* within = bytesOf(access) < granule ? builder.CreateAnd(offset, granule - 1) : builder.getInt32(0);
    accessedPointer(access)->set(builder.CreatePtrAdd(addressOf(0), within));
    setLoadStoreAlignment(&access, std::min(getLoadStoreAlignment(&access), Align(granule)));
    return;
  }
  auto* pieces_type = FixedVectorType::get(piece_type, bytesOf(access) / granule);
  const bool writes = isa<StoreInst>(access);
  Value* pieces = writes ? builder.CreateBitCast(access.getOperand(0), pieces_type) : PoisonValue::get(pieces_type);
  for (unsigned piece = 0; piece < pieces_type->getNumElements(); ++piece) {
    if (writes) {
      builder.CreateStore(builder.CreateExtractElement(pieces, piece), addressOf(piece));
    } else {
      pieces = builder.CreateInsertElement(pieces, builder.CreateLoad(piece_type, addressOf(piece)), piece);
    }
  }
  if (!writes) access.replaceAllUsesWith(builder.CreateBitCast(pieces, access.getType()));
  access.eraseFromParent();
}

void placeSideBySide(Argument& array, uint64_t bytes, Value* slot) {
  IRBuilder<> builder(&*array.getParent()->getEntryBlock().getFirstInsertionPt());
  Value* own = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), &array,
                                 builder.CreateZExt(slot, builder.getInt64Ty()));
  array.replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != own; });
}

}  // namespace

void layOutPrivateVariables(Function& item, const Signature& signature, Remarks& remarks) {
  Value* slot = signature.find(item, Input::Kind::Slot);
  Value* slots = signature.find(item, Input::Kind::Slots);
  for (auto [array, input] : zip(item.args(), signature.inputs)) {
    if (input.kind != Input::Kind::PrivateVariable || array.use_empty()) continue;
    const auto accesses = findAllAccesses(array);
    const bool wanted = accesses && pointsIntoSmallObject(array) && remarks.enabled(kPass);
    const uint64_t granule = wanted ? chooseGranule(*accesses) : 0;
    if (granule == 0) {
      placeSideBySide(array, input.bytes, slot);
      continue;
    }
    remarks.applied(kPass, accesses->front(), "the work-items' copies of a private array are interleaved");
    markSlotArrays(array);
    for (Instruction* access : *accesses) interleave(*access, array, granule, slot, slots);
  }
}

}  // namespace plumbcl::compiler
