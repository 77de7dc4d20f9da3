#include "compiler/frontend/source_texts.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

#include <map>

#include "compiler/frontend/source_files.h"
#include "compiler/tool_support.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SourceFile;

std::vector<SourceFile> listOf(const std::map<std::string, StringRef>& texts) {
  std::vector<SourceFile> files;
  files.reserve(texts.size());
  for (const auto& [name, text] : texts) files.push_back({name, text.str()});
  return files;
}

std::string linkedName(const SourceFile& file, ArrayRef<protocol::Program> programs, size_t index) {
  const auto clashes = [&](const SourceFile& other) { return other.name == file.name && other.text != file.text; };
  if (none_of(programs, [&](const protocol::Program& program) { return any_of(program.sources, clashes); }))
    return file.name;
  const StringRef extension = sys::path::extension(file.name);
  return (StringRef(file.name).drop_back(extension.size()) + "-" + Twine(index + 1) + extension).str();
}

}  // namespace

std::vector<SourceFile> textsRead(const clang::SourceManager& sources) {
  std::map<std::string, StringRef> texts;
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry) continue;
    StringRef name = entry.getFile().getName();
    const std::optional<StringRef> text = entry.getFile().getContentCache().getBufferDataIfLoaded();
    name.consume_front(kSourceFolder);
    if (text && !isInMemory(name)) texts.emplace(name, *text);
  }
  return listOf(texts);
}

std::vector<SourceFile> linkedTexts(ArrayRef<protocol::Program> programs) {
  std::map<std::string, StringRef> texts;
  for (const auto [index, program] : enumerate(programs)) {
    for (const SourceFile& file : program.sources) texts.emplace(linkedName(file, programs, index), file.text);
  }
  return listOf(texts);
}

void renameLinkedFiles(Module& module, ArrayRef<protocol::Program> programs, size_t index) {
  for (const SourceFile& source : programs[index].sources) {
    const std::string name = linkedName(source, programs, index);
    if (name == source.name) continue;
    for (DIFile* file : filesNamed(module, source.name))
      file->replaceOperandWith(0, MDString::get(module.getContext(), name));
  }
}

}  // namespace plumbcl::compiler
