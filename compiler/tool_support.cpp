#include "compiler/tool_support.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/RuntimeLibcalls.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <climits>
#include <cstddef>

#include "kernel-lib/abi/work_item.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

DIType* workItemType(DIBuilder& builder, DIFile* file) {
  constexpr std::pair<const char*, size_t> kFields[] = {{"global_id", offsetof(PlumbWorkItem, global_id)},
                                                        {"local_id", offsetof(PlumbWorkItem, local_id)},
                                                        {"group_id", offsetof(PlumbWorkItem, group_id)},
                                                        {"local_size", offsetof(PlumbWorkItem, local_size)}};
  constexpr uint64_t kFieldBits = sizeof(PlumbWorkItem::global_id) * CHAR_BIT;
  DIType* triple =
      builder.createArrayType(kFieldBits, 0, builder.createBasicType("unsigned long", 64, dwarf::DW_ATE_unsigned),
                              builder.getOrCreateArray({builder.getOrCreateSubrange(0, 3)}));
  SmallVector<Metadata*> members;
  for (const auto& [name, offset] : kFields) {
    members.push_back(
        builder.createMemberType(file, name, file, 0, kFieldBits, 0, offset * CHAR_BIT, DINode::FlagZero, triple));
  }
  return builder.createStructType(file, "work_item_ids", file, 0, std::size(kFields) * kFieldBits, 0, DINode::FlagZero,
                                  nullptr, builder.getOrCreateArray(members));
}

bool hasVariable(const DISubprogram& subprogram, StringRef name) {
  return any_of(subprogram.getRetainedNodes(), [&](const DINode* node) {
    const auto* variable = dyn_cast<DILocalVariable>(node);
    return variable != nullptr && variable->getName() == name;
  });
}

}  // namespace

SmallSetVector<DIFile*, 2> filesNamed(const Module& module, StringRef name) {
  DebugInfoFinder finder;
  finder.processModule(module);
  SmallSetVector<DIFile*, 2> files;
  const auto collect = [&](const auto& scopes) {
    for (const DIScope* scope : scopes) {
      if (scope->getFile() != nullptr && scope->getFilename() == name) files.insert(scope->getFile());
    }
  };
  collect(finder.compile_units());
  collect(finder.subprograms());
  collect(finder.scopes());
  return files;
}

void findSourcesIn(Module& module, StringRef folder) {
  std::error_code error;
  for (sys::fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    for (DIFile* file : filesNamed(module, sys::path::filename(entry->path()))) {
      file->replaceOperandWith(1, MDString::get(module.getContext(), folder));
    }
  }
}

void nameEntryAfter(Module& module, StringRef kernel) {
  const auto found = find_if(
      module, [](const Function& function) { return !function.isDeclaration() && !function.hasLocalLinkage(); });
  if (found == module.end()) return;
  Function& code = *found;
  Function* jump = Function::Create(code.getFunctionType(), code.getLinkage(), "", module);
  jump->copyAttributesFrom(&code);
  jump->takeName(&code);
  // The back end's own calls to a routine such as memcpy must not reach a kernel of that name.
  const bool is_taken =
      !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(kernel).empty() || kernel.starts_with("llvm.");
  code.setName(is_taken ? "kernel." + kernel : Twine(kernel));
  code.setLinkage(GlobalValue::InternalLinkage);

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", jump));
  CallInst* call = builder.CreateCall(&code, to_vector_of<Value*>(make_pointer_range(jump->args())));
  call->setAttributes(code.getAttributes().removeFnAttributes(module.getContext()));
  call->setTailCallKind(CallInst::TCK_MustTail);
  code.getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
}

void describeWorkItem(Function& function) {
  DISubprogram* subprogram = function.getSubprogram();
  if (subprogram == nullptr || subprogram->getUnit()->getEmissionKind() != DICompileUnit::FullDebug) return;
  DIBuilder describer(*function.getParent());
  DIFile* file = subprogram->getFile();
  const char* name = hasVariable(*subprogram, "work_item") ? "__work_item" : "work_item";
  DILocalVariable* variable =
      describer.createAutoVariable(subprogram, name, file, subprogram->getLine(), workItemType(describer, file));

  // In memory, it lasts to the end of the function.
  IRBuilder<> builder(function.getContext());
  builder.SetInsertPoint(&function.getEntryBlock(), function.getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  Value* item = function.getArg(function.arg_size() - 1);
  AllocaInst* slot = builder.CreateAlloca(item->getType());
  builder.CreateStore(item, slot, /*isVolatile=*/true);
  describer.insertDeclare(slot, variable, describer.createExpression({dwarf::DW_OP_deref}),
                          DILocation::get(function.getContext(), subprogram->getLine(), 0, subprogram),
                          builder.GetInsertPoint());
}

}  // namespace plumbcl::compiler
