// The container of docs/capture-format.md: a header, then checksummed records. It knows nothing of what they hold.
#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cache/digest.h"
#include "cache/file.h"

namespace plumbcl::capture {

static_assert(std::endian::native == std::endian::little, "these structs are the format");

struct FileHeader {
  static constexpr uint32_t kVersion = 1;

  std::array<char, 8> magic{'P', 'l', 'u', 'm', 'b', 'C', 'a', 'p'};
  uint32_t version = kVersion;
  int32_t write_error = 0;
  // What lies beyond was left by a process that died while writing.
  uint64_t end = sizeof(FileHeader);
  uint64_t processes = 0;
  uint64_t launches_seen = 0;
  uint64_t launches_recorded = 0;
  cache::Digest checksum;
};

enum class RecordKind : uint32_t { kPiece = 1, kSelection, kLaunch, kEnding };

struct RecordHead {
  RecordKind kind = RecordKind::kPiece;
  uint32_t size = 0;
  uint32_t stored_size = 0;
  uint32_t stored_checksum = 0;
  // Of the bytes before compression.
  cache::Digest digest;
  uint32_t checksum = 0;

  uint64_t span() const { return sizeof(RecordHead) + stored_size; }
};

static_assert(sizeof(FileHeader) == 64 && sizeof(RecordHead) == 36);

// cache::digest, as fast as this processor can.
cache::Digest digestOf(std::string_view bytes);

class CaptureFile {
 public:
  enum class Mode { kRead, kAppend, kCreate };

  // To write is to hold the file's lock until this is destroyed. Changes count only once they are committed.
  CaptureFile(const std::string& path, Mode mode);

  FileHeader& header() { return header_; }
  const FileHeader& header() const { return header_; }

  RecordHead head(uint64_t place) const;
  // `to` has room for `head.size` bytes.
  void payload(uint64_t place, const RecordHead& head, void* to) const;

  // Returns the record's place.
  uint64_t append(RecordKind kind, std::string_view bytes, const cache::Digest& digest);
  void commit();

  [[noreturn]] void damaged(const std::string& how) const;

 private:
  void lock(short type) const;
  void readHeader();
  void readAt(uint64_t place, void* to, size_t size) const;
  void writeAt(uint64_t place, std::string_view bytes) const;
  [[noreturn]] void fail(const char* verb) const;

  std::string path_;
  cache::Descriptor descriptor_;
  FileHeader header_;
};

}  // namespace plumbcl::capture
