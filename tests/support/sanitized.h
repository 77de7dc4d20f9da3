// Sanitizers have threads, mappings and stack needs of their own, so some tests are skipped under them.
#pragma once

namespace plumbcl::test {

#ifdef PLUMBCL_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// For a count that is large in order to reach a limit. The normal build shows that, and these run far slower.
constexpr int fewerIfSanitized(int count) { return kSanitized ? count / 20 : count; }

}  // namespace plumbcl::test
