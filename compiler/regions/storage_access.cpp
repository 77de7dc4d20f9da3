#include "compiler/regions/storage_access.h"

#include "compiler/ir_utilities.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// A short vector is saved as an array for each component, which is how vectorised code holds it. A long one stays
// whole, since code that uses those mostly runs one work-item at a time.
unsigned separateComponents(Storage storage, Type* type, const DataLayout& layout) {
  auto* vector = dyn_cast<FixedVectorType>(type);
  const bool separate = !storage.is_shared && vector != nullptr && vector->getNumElements() <= 4 &&
                        layout.typeSizeEqualsStoreSize(vector->getElementType());
  return separate ? vector->getNumElements() : 0;
}

}  // namespace

Value* StorageAccess::input(Input::Kind kind) const {
  return signature_.find(*builder_.GetInsertBlock()->getParent(), kind);
}

Value* StorageAccess::savedAddress(uint64_t offset, Type* type) {
  Value* start = builder_.CreateMul(input(Input::Kind::Slots), builder_.getInt32(offset));
  return builder_.CreateGEP(type, builder_.CreatePtrAdd(input(Input::Kind::SavedValues), start),
                            input(Input::Kind::Slot));
}

Value* StorageAccess::load(Storage storage, Type* type) {
  const DataLayout& layout = builder_.GetInsertBlock()->getDataLayout();
  if (const unsigned count = separateComponents(storage, type, layout)) {
    Type* element = type->getScalarType();
    Value* vector = PoisonValue::get(type);
    for (unsigned index = 0; index < count; ++index) {
      const Storage part{false, storage.offset + index * layout.getTypeAllocSize(element)};
      vector = builder_.CreateInsertElement(vector, load(part, element), index);
    }
    return vector;
  }
  Value* address = storage.is_shared
                       ? builder_.CreatePtrAdd(input(Input::Kind::SharedBefore), builder_.getInt64(storage.offset))
                       : savedAddress(storage.offset, type);
  return builder_.CreateAlignedLoad(type, address, Align(1));
}

void StorageAccess::store(Storage storage, Value* value) {
  const DataLayout& layout = builder_.GetInsertBlock()->getDataLayout();
  Type* type = value->getType();
  if (const unsigned count = separateComponents(storage, type, layout)) {
    for (unsigned index = 0; index < count; ++index) {
      const Storage part{false, storage.offset + index * layout.getTypeAllocSize(type->getScalarType())};
      store(part, builder_.CreateExtractElement(value, index));
    }
    return;
  }
  Value* address = storage.is_shared
                       ? builder_.CreatePtrAdd(input(Input::Kind::SharedAfter), builder_.getInt64(storage.offset))
                       : savedAddress(storage.offset, type);
  builder_.CreateAlignedStore(value, address, Align(1));
}

void StorageAccess::expect(Storage storage, Value* value) {
  if (value->getType()->isIntOrPtrTy())
    emitTrapIf(builder_, builder_.CreateICmpNE(load(storage, value->getType()), value));
}

}  // namespace plumbcl::compiler
