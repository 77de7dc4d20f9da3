// Records that hold a part of the model.
#pragma once

#include "tools/capture/encoding.h"
#include "tools/capture/file.h"

namespace plumbcl::capture {

template <typename Record>
uint64_t appendRecord(CaptureFile& file, RecordKind kind, const Record& record) {
  const std::string bytes = encode(record);
  return file.append(kind, bytes, cache::digest(bytes));
}

template <typename Record>
Record decodeRecord(const CaptureFile& file, std::string_view bytes) {
  Record record;
  if (!decode(bytes, record)) file.damaged("a record is malformed");
  return record;
}

template <typename Record>
Record readRecord(const CaptureFile& file, uint64_t place) {
  const RecordHead head = file.head(place);
  std::string bytes(head.size, '\0');
  file.payload(place, head, bytes.data());
  return decodeRecord<Record>(file, bytes);
}

}  // namespace plumbcl::capture
