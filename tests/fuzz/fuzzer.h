// What each fuzzer is made of. It defines fuzz(), which must return whatever the bytes are.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace plumbcl::test {

void fuzz(std::string_view bytes);

inline void insist(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "It does not hold that %s.\n", what);
  std::abort();
}

}  // namespace plumbcl::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  plumbcl::test::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
