#include "cache/digest.h"

// Compiled in, so that the host's own copy of the library cannot stand in for it.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cinttypes>
#include <cstdio>

namespace plumbcl::cache {

std::string Digest::hex() const {
  const auto canonical = std::bit_cast<XXH128_canonical_t>(bytes);
  const XXH128_hash_t hash = XXH128_hashFromCanonical(&canonical);
  char text[33];
  std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text;
}

Digest digest(std::string_view bytes) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
  return std::bit_cast<Digest>(canonical);
}

Digest digestOfParts(std::initializer_list<std::string_view> parts) {
  std::string digests;
  for (const std::string_view part : parts) digests += digest(part).view();
  return digest(digests);
}

}  // namespace plumbcl::cache
