#include "compiler/frontend/source_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include "compiler/build_error.h"
#include "compiler/embedded.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Clang's NAN is not a constant expression; this one has the same bits. Its null reservation, queue and event crash it.
constexpr const char* kPrelude = R"(#pragma clang system_header
#include <opencl-c-base.h>
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
#define CL_VERSION_3_1 310
#ifdef CLK_NULL_RESERVE_ID
#ifdef __cplusplus
extern "C" {
#endif
reserve_id_t __null_reserve_id(void);
queue_t __null_queue(void);
clk_event_t __null_event(void);
#ifdef __cplusplus
}
#endif
#define CLK_NULL_RESERVE_ID __null_reserve_id()
#define CLK_NULL_QUEUE __null_queue()
#define CLK_NULL_EVENT __null_event()
#endif
)";

// Clang does not know OpenCL C 3.1, which is 3.0 with extensions that are always on here.
constexpr const char* kPrelude31 = "#define __OPENCL_C_VERSION__ CL_VERSION_3_1\n";

// Null when the text has a byte for each ASCII character.
const char* wideEncodingOf(StringRef text) {
  using namespace std::string_view_literals;
  if (text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (hasUTF16ByteOrderMark({text.data(), text.size()})) return "UTF-16";
  // Without a mark, every other byte of ASCII text is zero.
  const auto alternates = [&](size_t zero) {
    return text[zero] == 0 && text[zero + 2] == 0 && text[1 - zero] != 0 && text[3 - zero] != 0;
  };
  return text.size() >= 4 && (alternates(0) || alternates(1)) ? "UTF-16" : nullptr;
}

std::string encodingAdvice(const char* encoding) {
  return std::string(" is encoded as ") + encoding + "; save it as UTF-8";
}

// A program is often several files joined, each with its own byte-order mark. Old editors end a file with Ctrl-Z.
std::string withoutMarks(StringRef text) {
  SmallVector<StringRef> pieces;
  text.rtrim(StringRef("\0\x1A", 2)).split(pieces, "\xEF\xBB\xBF");
  return join(pieces, "");
}

std::string cleaned(StringRef name, StringRef text) {
  if (const char* encoding = wideEncodingOf(text)) refuse(name + encodingAdvice(encoding));
  return withoutMarks(text);
}

// A header on disk, as it was when it was read.
struct Snapshot {
  vfs::Status status;
  std::string text;
};

class SnapshotFile final : public vfs::File {
 public:
  explicit SnapshotFile(const Snapshot& snapshot) : snapshot_(snapshot) {}

  ErrorOr<vfs::Status> status() override { return snapshot_.status; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBuffer(snapshot_.text, name.str());
  }
  std::error_code close() override { return {}; }

 private:
  const Snapshot& snapshot_;
};

// Reads each file once, so that the text that is compiled is the one whose hash the cache keeps, even if it is being
// edited. A file that cannot be compiled becomes an #error, which Clang reports with the place of its #include.
class DiskFiles final : public vfs::ProxyFileSystem {
 public:
  explicit DiskFiles(std::vector<protocol::HeaderUse>& headers)
      : ProxyFileSystem(vfs::getRealFileSystem()), headers_(headers) {}

  ErrorOr<vfs::Status> status(const Twine& path) override {
    const ErrorOr<const Snapshot*> file = snapshot(path.str());
    if (file) return (*file)->status;
    return ProxyFileSystem::status(path);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    const ErrorOr<const Snapshot*> file = snapshot(path.str());
    if (!file) return file.getError();
    return std::make_unique<SnapshotFile>(**file);
  }

 private:
  ErrorOr<const Snapshot*> snapshot(const std::string& path) {
    if (const auto known = snapshots_.find(path); known != snapshots_.end()) return &known->second;
    const ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    if (!found) return found.getError();
    if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
    ErrorOr<std::string> text = read(path, *found);
    if (!text) return text.getError();
    const vfs::Status status(path, found->getUniqueID(), found->getLastModificationTime(), found->getUser(),
                             found->getGroup(), text->size(), sys::fs::file_type::regular_file,
                             found->getPermissions());
    return &(snapshots_[path] = {status, std::move(*text)});
  }

  ErrorOr<std::string> read(const std::string& path, const vfs::Status& status) {
    // A pipe or a device may never end.
    if (!status.isRegularFile()) {
      headers_.push_back(protocol::headerMissing(path));
      return path == "/dev/null" ? "" : "#error this is not a regular file\n";
    }
    const auto contents =
        getUnderlyingFS().getBufferForFile(path, /*FileSize=*/-1, /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
    if (!contents) return contents.getError();
    const StringRef text = (*contents)->getBuffer();
    headers_.push_back(protocol::headerRead(path, text));
    if (const char* encoding = wideEncodingOf(text)) return "#error this file" + encodingAdvice(encoding) + '\n';
    return withoutMarks(text);
  }

  std::vector<protocol::HeaderUse>& headers_;
  StringMap<Snapshot> snapshots_;
};

}  // namespace

IntrusiveRefCntPtr<vfs::FileSystem> sourceFiles(const protocol::CompileRequest& request,
                                                std::vector<protocol::HeaderUse>& headers) {
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<DiskFiles>(headers));
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);

  const std::string newer = request.options.language_version == 310 ? kPrelude31 : "";
  memory->addFile(kPreludeFile, 0, MemoryBuffer::getMemBufferCopy(kPrelude + newer));
  memory->addFile(Twine(kSystemFolder) + "opencl-c-base.h", 0, MemoryBuffer::getMemBuffer(kBaseHeader.bytes()));

  memory->addFile(kMainFile, 0, MemoryBuffer::getMemBufferCopy(cleaned("the source", request.source)));
  for (const auto& [name, source] : request.headers) {
    // Adding a second file of the same name does nothing.
    memory->addFile(name.starts_with('/') ? name : kSourceFolder + name, 0,
                    MemoryBuffer::getMemBufferCopy(cleaned("header '" + name + "'", source)));
  }
  return files;
}

}  // namespace plumbcl::compiler
