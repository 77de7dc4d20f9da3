#include "compiler/instrument/access.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/marks.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

const char* nameOfScalar(const Type& type) {
  switch (type.getScalarSizeInBits()) {
    case 8: return "char";
    case 16: return type.isFPOrFPVectorTy() ? "half" : "short";
    case 32: return type.isFPOrFPVectorTy() ? "float" : "int";
    case 64: return type.isFPOrFPVectorTy() ? "double" : "long";
    default: return "";
  }
}

Access describe(Instruction& instruction, unsigned operand, SiteKind kind, Value* bytes, Align alignment) {
  const Note note = noteOf(instruction);
  const auto* known = dyn_cast<ConstantInt>(bytes);
  return {&instruction.getOperandUse(operand),
          bytes,
          {.kind = kind,
           .bytes = known != nullptr ? static_cast<uint32_t>(known->getZExtValue()) : 0,
           .alignment = note.alignment != 0 ? note.alignment : static_cast<uint32_t>(alignment.value()),
           .is_output = note.is_output,
           .is_async = note.is_async,
           .reaches_other_groups = note.reaches_other_groups,
           .is_legacy = note.is_legacy}};
}

Access describe(Instruction& instruction, unsigned operand, SiteKind kind, Type* type, Align alignment,
                AtomicOrdering order) {
  const DataLayout& data = instruction.getDataLayout();
  Value* bytes = ConstantInt::get(Type::getInt64Ty(type->getContext()), data.getTypeStoreSize(type));
  Access access = describe(instruction, operand, kind, bytes, std::min(alignment, data.getABITypeAlign(type)));
  if (!isa<LoadInst>(instruction)) access.site.written_type = nameOfScalar(*type);
  access.site.acquires = isAcquireOrStronger(order) && !isa<StoreInst>(instruction);
  access.site.releases = isReleaseOrStronger(order) && !isa<LoadInst>(instruction);
  return access;
}

}  // namespace

protocol::Usage Access::usage() const {
  const bool is_atomic = site.kind != SiteKind::Read && site.kind != SiteKind::Write;
  return {.reads = site.kind == SiteKind::Read,
          .writes = site.kind == SiteKind::Write,
          .updates = is_atomic,
          .updates_within_group = is_atomic && !site.reaches_other_groups,
          .copies = site.kind == SiteKind::Write && !site.is_output,
          .granule = site.bytes == 0 ? 1 : static_cast<uint32_t>(MinAlign(site.bytes, site.alignment))};
}

SmallVector<Access, 1> accessesOf(Instruction& instruction) {
  using enum SiteKind;
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return {describe(*load, 0, load->isAtomic() ? AtomicRead : Read, load->getType(), load->getAlign(),
                     load->getOrdering())};
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    return {describe(*store, 1, store->isAtomic() ? AtomicWrite : Write, getLoadStoreType(store), store->getAlign(),
                     store->getOrdering())};
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return {describe(*update, 0, update->getOperation() == AtomicRMWInst::Xchg ? AtomicWrite : AtomicUpdate,
                     update->getType(), update->getAlign(), update->getOrdering())};
  }
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return {describe(*exchange, 0, AtomicUpdate, exchange->getCompareOperand()->getType(), exchange->getAlign(),
                     exchange->getMergedOrdering())};
  }
  auto* block = dyn_cast<MemIntrinsic>(&instruction);
  if (block == nullptr) return {};
  SmallVector<Access, 1> accesses{describe(*block, 0, Write, block->getLength(), block->getDestAlign().valueOrOne())};
  accesses.front().site.is_output = isa<MemSetInst>(block);
  if (auto* copy = dyn_cast<MemTransferInst>(block)) {
    accesses.push_back(describe(*copy, 1, Read, copy->getLength(), copy->getSourceAlign().valueOrOne()));
  }
  return accesses;
}

}  // namespace plumbcl::compiler
