// cache::digest for processors with AVX2. Hashing is most of what recording costs, and SSE2 is slower than memory.
#pragma once

#include "cache/digest.h"

namespace plumbcl::capture {

cache::Digest avx2Digest(const char* bytes, size_t size);

}  // namespace plumbcl::capture
