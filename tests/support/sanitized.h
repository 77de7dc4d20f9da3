// Sanitizers have threads, mappings and stack needs of their own, so some tests are skipped under them.
#pragma once

namespace plumbcl::test {

#ifdef PLUMBCL_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace plumbcl::test
