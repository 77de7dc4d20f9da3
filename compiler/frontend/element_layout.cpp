#include "compiler/frontend/element_layout.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Past this, an element is described as plain words.
constexpr size_t kMaxFields = 4096;

// `count` numbers, one after another.
struct Field {
  std::string name;
  StringRef kind;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t count = 1;
};

// Without typedefs and qualifiers. Null for void.
const DIType* plain(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type}, derived->getTag())) break;
    type = derived->getBaseType();
  }
  return type;
}

uint64_t bytesOf(const DIType* type) { return plain(type) != nullptr ? plain(type)->getSizeInBits() / 8 : 0; }

StringRef kindOf(const DIType& type) {
  const auto* basic = dyn_cast<DIBasicType>(&type);
  if (basic == nullptr) return "unsigned";
  if (basic->getEncoding() == dwarf::DW_ATE_float) return "real";
  return basic->getSignedness() == DIBasicType::Signedness::Signed ? "signed" : "unsigned";
}

class Flattener {
 public:
  void add(const DIType* declared, const std::string& name, uint64_t offset) {
    const DIType* type = plain(declared);
    if (bytesOf(type) == 0 || fields_.size() > kMaxFields) return;
    const auto* composite = dyn_cast<DICompositeType>(type);
    if (composite == nullptr) return fields_.push_back({name, kindOf(*type), offset, bytesOf(type)});
    switch (composite->getTag()) {
      case dwarf::DW_TAG_array_type: return addArray(*composite, name, offset);
      case dwarf::DW_TAG_enumeration_type: return fields_.push_back({name, "signed", offset, bytesOf(type)});
      default: return addMembers(*composite, name, offset);
    }
  }

  std::vector<Field> take() { return std::move(fields_); }

 private:
  void addArray(const DICompositeType& array, const std::string& name, uint64_t offset) {
    uint64_t count = 1;
    for (const DINode* node : array.getElements()) {
      const auto* extent = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(node)->getCount());
      count *= extent != nullptr ? extent->getLimitedValue() : 0;
    }
    const DIType* element = plain(array.getBaseType());
    const uint64_t stride = bytesOf(element);
    if (count == 0 || stride == 0) return;
    if (!array.isVector() && !isa<DICompositeType>(element)) {
      return fields_.push_back({name, kindOf(*element), offset, stride, count});
    }
    for (uint64_t i = 0; i < count && fields_.size() <= kMaxFields; ++i) {
      const std::string part = !array.isVector() ? formatv("[{0}]", i).str()
                               : count <= 4      ? std::string{'.', "xyzw"[i]}
                                                 : formatv(".s{0:x-}", i).str();
      add(element, name + part, offset + i * stride);
    }
  }

  void addMembers(const DICompositeType& record, const std::string& name, uint64_t offset) {
    SmallVector<const DIDerivedType*> members;
    for (const DINode* node : record.getElements()) {
      const auto* member = dyn_cast<DIDerivedType>(node);
      if (member == nullptr || member->isStaticMember()) continue;
      if (is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag())) members.push_back(member);
    }
    if (record.getTag() == dwarf::DW_TAG_union_type && !members.empty()) {
      members = {*max_element(members, [](const auto* a, const auto* b) { return bytesOf(a) < bytesOf(b); })};
    }
    for (const DIDerivedType* member : members) {
      const std::string path = member->getName().empty() ? name : name + '.' + member->getName().str();
      add(member->getBaseType(), path, offset + member->getOffsetInBits() / 8);
    }
  }

  std::vector<Field> fields_;
};

}  // namespace

std::string elementLayoutOf(const Argument& parameter) {
  const DISubprogram* kernel = parameter.getParent()->getSubprogram();
  if (kernel == nullptr || kernel->getType() == nullptr) return "";
  // The first is the result's.
  const auto types = kernel->getType()->getTypeArray();
  if (types.size() != parameter.getParent()->arg_size() + 1) return "";
  const auto* pointer = dyn_cast_or_null<DIDerivedType>(plain(types[parameter.getArgNo() + 1]));
  const uint64_t bytes = pointer != nullptr ? bytesOf(pointer->getBaseType()) : 0;
  if (bytes == 0) return "";

  Flattener flattener;
  flattener.add(pointer->getBaseType(), "", 0);
  std::vector<Field> fields = flattener.take();
  if (fields.size() > kMaxFields) {
    const uint64_t word = MinAlign(bytes, 4);
    fields = {{"", "unsigned", 0, word, bytes / word}};
  }
  json::Array list;
  for (const auto& [name, kind, offset, size, count] : fields) {
    list.push_back(json::Object{
        {"name", json::fixUTF8(name)}, {"kind", kind}, {"offset", offset}, {"size", size}, {"count", count}});
  }
  return formatv("{0}", json::Value(json::Object{{"size", bytes}, {"fields", std::move(list)}}));
}

}  // namespace plumbcl::compiler
