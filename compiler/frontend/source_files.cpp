#include "compiler/frontend/source_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include "compiler/build_error.h"
#include "compiler/embedded.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Clang's NAN is not a constant expression. This one has the same bits.
constexpr const char* kPrelude = R"(#pragma clang system_header
#include <opencl-c-base.h>
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
)";

bool isUtf16(StringRef text) {
  if (hasUTF16ByteOrderMark({text.data(), text.size()})) return true;
  // Without a mark, every other byte of ASCII text is zero.
  const auto alternates = [&](size_t zero) {
    return text[zero] == 0 && text[zero + 2] == 0 && text[1 - zero] != 0 && text[3 - zero] != 0;
  };
  return text.size() >= 4 && (alternates(0) || alternates(1));
}

// A program is often several files joined, each with its own byte-order mark.
std::string cleaned(StringRef name, StringRef text) {
  if (isUtf16(text)) refuse(name + " is encoded as UTF-16; save it as UTF-8");
  SmallVector<StringRef> pieces;
  text.rtrim('\0').split(pieces, "\xEF\xBB\xBF");
  return join(pieces, "");
}

}  // namespace

IntrusiveRefCntPtr<vfs::FileSystem> sourceFiles(const protocol::CompileRequest& request) {
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);

  const auto add_ours = [&](const Twine& path, StringRef text) {
    memory->addFile(path, 0, MemoryBuffer::getMemBuffer(text));
  };
  add_ours(kPreludeFile, kPrelude);
  add_ours(Twine(kSystemFolder) + "opencl-c-base.h", kBaseHeader.bytes());

  memory->addFile(kMainFile, 0, MemoryBuffer::getMemBufferCopy(cleaned("the source", request.source)));
  for (const auto& [name, source] : request.headers) {
    // Adding a second file of the same name does nothing.
    memory->addFile(name.starts_with('/') ? name : kSourceFolder + name, 0,
                    MemoryBuffer::getMemBufferCopy(cleaned("header '" + name + "'", source)));
  }
  return files;
}

}  // namespace plumbcl::compiler
