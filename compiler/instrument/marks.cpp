#include "compiler/instrument/marks.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/lower/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// In the order of the enumeration.
constexpr StringLiteral kMarkerNames[] = {"plumb.object.", "plumb.uninitialised.", "plumb.fault.",
                                          "plumb.output.", "plumb.pin.",           "plumb.item."};
constexpr StringLiteral kUsers = "plumb.users";

StringRef nameOf(Marker marker) { return kMarkerNames[static_cast<size_t>(marker)]; }

}  // namespace

CallInst* callMarker(IRBuilderBase& builder, Marker marker, Type* result, ArrayRef<Value*> operands) {
  const std::string name = (nameOf(marker) + Twine(result->isPointerTy() ? result->getPointerAddressSpace() : 0)).str();
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, /*isVarArg=*/true)), operands);
}

bool isMarker(const Value& value, Marker marker) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->getName().starts_with(nameOf(marker));
}

SmallVector<CallInst*> findMarkers(Function& function, Marker marker) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (isMarker(instruction, marker)) calls.push_back(cast<CallInst>(&instruction));
  }
  return calls;
}

uint64_t literalOperand(const Value& call, unsigned index) {
  return cast<ConstantInt>(cast<CallInst>(call).getArgOperand(index))->getZExtValue();
}

void setNote(Instruction& instruction, const Note& note) {
  LLVMContext& context = instruction.getContext();
  SmallVector<Metadata*, 8> fields{MDString::get(context, note.builtin)};
  for (const unsigned number :
       std::initializer_list<unsigned>{note.alignment, note.is_output, note.is_async, note.reaches_other_groups,
                                       note.is_legacy, note.is_subscript, note.declaration}) {
    fields.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
  }
  instruction.setMetadata(kCheckerNote, MDNode::get(context, fields));
}

Note noteOf(const Instruction& instruction) {
  const MDNode* node = instruction.getMetadata(kCheckerNote);
  if (node == nullptr) return {};
  const auto number = [&](unsigned index) -> unsigned {
    return mdconst::extract<ConstantInt>(node->getOperand(index))->getZExtValue();
  };
  return {.builtin = cast<MDString>(node->getOperand(0))->getString(),
          .alignment = number(1),
          .is_output = number(2) != 0,
          .is_async = number(3) != 0,
          .reaches_other_groups = number(4) != 0,
          .is_legacy = number(5) != 0,
          .is_subscript = number(6) != 0,
          .declaration = number(7)};
}

void markAsUsers(Function& function) { function.setMetadata(kUsers, MDNode::get(function.getContext(), {})); }

bool isUsers(const Function& function) { return function.hasMetadata(kUsers); }

}  // namespace plumbcl::compiler
