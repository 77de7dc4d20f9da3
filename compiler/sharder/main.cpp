// A step of the build: plumbcl-sharder IN.bc OUT.a splits one file of the built-in library into an archive with a
// module for each name. Opening a module costs time for every function in it, called or not, and files have thousands.
//
// Static functions and tables get modules of their own, so that `sin` and `cos` share one copy of theirs in a kernel.
#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lower/mangling.h"

using namespace llvm;

namespace {

void exportStatics(Module& module, StringRef file) {
  for (GlobalValue& global : module.global_values()) {
    if (!global.hasLocalLinkage()) continue;
    global.setName(file + "." + global.getName());
    global.setLinkage(GlobalValue::ExternalLinkage);
  }
}

std::unique_ptr<MemoryBuffer> shardOf(const Module& module, ArrayRef<const GlobalValue*> definitions) {
  ValueToValueMapTy clones;
  const std::unique_ptr<Module> shard =
      CloneModule(module, clones, [&](const GlobalValue* global) { return is_contained(definitions, global); });
  clones.clear();
  for (GlobalValue& global : make_early_inc_range(shard->global_values())) {
    if (global.isDeclaration() && global.use_empty()) global.eraseFromParent();
  }
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*shard, stream);
  return MemoryBuffer::getMemBufferCopy(bitcode, "shard.bc");
}

}  // namespace

int main(int argc, char** argv) {
  const ExitOnError check("plumbcl-sharder: ");
  if (argc != 3) check(createStringError("usage: plumbcl-sharder IN.bc OUT.a"));
  LLVMContext context;
  context.setDiscardValueNames(true);
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(argv[1], problem, context);
  if (module == nullptr) check(createStringError(problem.getMessage()));
  for (NamedMDNode& node : make_early_inc_range(module->named_metadata())) module->eraseNamedMetadata(&node);
  module->setSourceFileName("");
  exportStatics(*module, sys::path::stem(argv[1]));

  MapVector<StringRef, SmallVector<const GlobalValue*>> by_name;
  for (const GlobalValue& global : module->global_values()) {
    if (!global.isDeclaration()) by_name[plumbcl::compiler::unmangledName(global.getName())].push_back(&global);
  }
  std::vector<NewArchiveMember> members;
  for (const auto& [name, definitions] : by_name) {
    NewArchiveMember& member = members.emplace_back();
    member.Buf = shardOf(*module, definitions);
    member.MemberName = member.Buf->getBufferIdentifier();
  }
  check(writeArchive(argv[2], members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU, /*Deterministic=*/true,
                     /*Thin=*/false));
}
