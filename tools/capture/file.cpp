#include "tools/capture/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cstddef>
#include <cstring>
#include <memory>
#include <system_error>

#include "tools/capture/avx2_digest.h"

namespace plumbcl::capture {
namespace {

// The recorded program waits for this. Negative levels leave out entropy coding, which gains little on real numbers.
constexpr int kCompressionLevel = -3;

template <typename Struct>
std::string_view bytesOf(const Struct& value, size_t size = sizeof(Struct)) {
  return {reinterpret_cast<const char*>(&value), size};
}

uint32_t shortChecksum(std::string_view bytes) {
  uint32_t checksum = 0;
  std::memcpy(&checksum, digestOf(bytes).bytes.data(), sizeof checksum);
  return checksum;
}

cache::Digest checksumOf(const FileHeader& header) {
  return cache::digest(bytesOf(header, offsetof(FileHeader, checksum)));
}

uint32_t checksumOf(const RecordHead& head) { return shortChecksum(bytesOf(head, offsetof(RecordHead, checksum))); }

// The result lasts until the next call. Only one thread writes at a time.
std::string_view compress(std::string_view bytes) {
  static ZSTD_CCtx* const context = ZSTD_createCCtx();
  static std::string& room = *new std::string;
  if (context == nullptr) throw std::bad_alloc();
  room.resize(std::max(room.size(), ZSTD_compressBound(bytes.size())));
  const size_t size =
      ZSTD_compressCCtx(context, room.data(), room.size(), bytes.data(), bytes.size(), kCompressionLevel);
  if (ZSTD_isError(size)) throw std::bad_alloc();
  return {room.data(), size};
}

}  // namespace

cache::Digest digestOf(std::string_view bytes) {
  return __builtin_cpu_supports("avx2") ? avx2Digest(bytes.data(), bytes.size()) : cache::digest(bytes);
}

CaptureFile::CaptureFile(const std::string& path, Mode mode) : path_(path) {
  const int flags = mode == Mode::kRead ? O_RDONLY : mode == Mode::kAppend ? O_RDWR : O_RDWR | O_CREAT | O_TRUNC;
  descriptor_ = cache::Descriptor(TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)));
  if (!descriptor_) fail(mode == Mode::kRead ? "read" : "write");
  struct stat status{};
  if (fstat(descriptor_.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw std::runtime_error(path + " is not a regular file");
  }
  lock(mode == Mode::kRead ? F_RDLCK : F_WRLCK);
  if (mode != Mode::kCreate) readHeader();
  if (mode == Mode::kRead) lock(F_UNLCK);
}

// This kind of lock dies with its process, and is not inherited. A reader can do without one.
void CaptureFile::lock(short type) const {
  struct flock whole{.l_type = type, .l_whence = SEEK_SET};
  if (TEMP_FAILURE_RETRY(fcntl(descriptor_.get(), F_SETLKW, &whole)) != 0 && type == F_WRLCK) fail("lock");
}

void CaptureFile::readHeader() {
  const uint64_t size = lseek(descriptor_.get(), 0, SEEK_END);
  const auto magic = header_.magic;
  readAt(0, &header_, std::min(size, sizeof header_));
  if (size < magic.size() || header_.magic != magic) throw std::runtime_error(path_ + " is not a PlumbCL capture");
  if (size < sizeof header_) damaged("it is cut short");
  if (header_.checksum != checksumOf(header_)) damaged("its header has the wrong checksum");
  if (header_.version > FileHeader::kVersion) {
    throw std::runtime_error(path_ + " is a capture of format " + std::to_string(header_.version) +
                             ", which needs a later release of PlumbCL");
  }
  if (size < header_.end) {
    damaged("it is cut short, to " + std::to_string(size) + " of " + std::to_string(header_.end) + " bytes");
  }
}

RecordHead CaptureFile::head(uint64_t place) const {
  RecordHead head;
  if (place >= header_.end) damaged("it refers to a record past its end");
  readAt(place, &head, sizeof head);
  if (head.checksum != checksumOf(head) || head.span() > header_.end - place) {
    damaged("the record at byte " + std::to_string(place) + " has the wrong checksum");
  }
  return head;
}

void CaptureFile::payload(uint64_t place, const RecordHead& head, void* to) const {
  std::string stored(head.stored_size, '\0');
  readAt(place + sizeof head, stored.data(), stored.size());
  if (shortChecksum(stored) != head.stored_checksum ||
      ZSTD_decompress(to, head.size, stored.data(), stored.size()) != head.size) {
    damaged("the data at byte " + std::to_string(place) + " has the wrong checksum");
  }
}

uint64_t CaptureFile::append(RecordKind kind, std::string_view bytes, const cache::Digest& digest) {
  const std::string_view stored = compress(bytes);
  RecordHead head{kind, static_cast<uint32_t>(bytes.size()), static_cast<uint32_t>(stored.size()),
                  shortChecksum(stored), digest};
  head.checksum = checksumOf(head);

  // Passing the limit would kill the program with SIGXFSZ.
  const uint64_t place = header_.end;
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && place + head.span() > limit.rlim_cur) {
    errno = EFBIG;
    fail("write");
  }
  writeAt(place, bytesOf(head));
  writeAt(place + sizeof head, stored);
  header_.end += head.span();
  return place;
}

void CaptureFile::commit() {
  header_.checksum = checksumOf(header_);
  writeAt(0, bytesOf(header_));
}

void CaptureFile::readAt(uint64_t place, void* to, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor_.get(), static_cast<char*>(to) + done, size - done, place + done));
    if (count < 0) fail("read");
    if (count == 0) damaged("it is cut short");
    done += count;
  }
}

void CaptureFile::writeAt(uint64_t place, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_.get(), bytes.data() + done, bytes.size() - done, place + done));
    if (count <= 0) fail("write");
    done += count;
  }
}

void CaptureFile::damaged(const std::string& how) const { throw std::runtime_error(path_ + " is damaged: " + how); }

void CaptureFile::fail(const char* verb) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string("cannot ") + verb + " " + path_);
}

}  // namespace plumbcl::capture
