// This file is compiled for AVX2, so it must call no inline function that others share.
#include "tools/capture/avx2_digest.h"

#define XXH_INLINE_ALL
#define XXH_PREFETCH_DIST 1024
#include <xxhash.h>

namespace plumbcl::capture {

cache::Digest avx2Digest(const char* bytes, size_t size) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
  return __builtin_bit_cast(cache::Digest, canonical);
}

}  // namespace plumbcl::capture
