#include "compiler/protocol/cbor_shape.h"

#include <cstdint>

namespace plumbcl::protocol {
namespace {

constexpr unsigned kMaxDepth = 32;

// RFC 8949, section 3.1.
enum MajorType : uint8_t { kUnsigned, kNegative, kBytes, kText, kArray, kMap, kTag, kSimple };

bool skipItem(std::string_view& rest, unsigned depth) {
  if (rest.empty() || depth > kMaxDepth) return false;
  const auto type = static_cast<MajorType>(static_cast<uint8_t>(rest[0]) >> 5);
  const unsigned short_count = rest[0] & 31;
  // From 24 to 27 say that the count follows, in 1 to 8 bytes.
  const size_t count_bytes = short_count < 24 ? 0 : size_t{1} << (short_count - 24);
  if (short_count > 27 || count_bytes >= rest.size()) return false;
  uint64_t count = count_bytes == 0 ? short_count : 0;
  for (const char byte : rest.substr(1, count_bytes)) count = count << 8 | static_cast<uint8_t>(byte);
  rest.remove_prefix(1 + count_bytes);

  if (type == kUnsigned || type == kNegative || type == kSimple) return true;
  if (type == kTag || count > rest.size()) return false;
  if (type == kBytes || type == kText) {
    rest.remove_prefix(count);
    return true;
  }
  for (uint64_t items = type == kMap ? 2 * count : count; items > 0; --items) {
    if (!skipItem(rest, depth + 1)) return false;
  }
  return true;
}

}  // namespace

bool isShallowCbor(std::string_view bytes) { return skipItem(bytes, 0) && bytes.empty(); }

}  // namespace plumbcl::protocol
