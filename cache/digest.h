// The one hash behind cache keys and checksums: XXH3, 128 bits. It catches accidents, not forgeries.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace plumbcl::cache {

struct Digest {
  // In xxHash's canonical order, which is the same on every machine.
  std::array<char, 16> bytes{};

  std::string_view view() const { return {bytes.data(), bytes.size()}; }
  std::string hex() const;
  bool operator==(const Digest&) const = default;
};

Digest digest(std::string_view bytes);

// Where one part ends and the next begins counts too.
Digest digestOfParts(std::initializer_list<std::string_view> parts);

}  // namespace plumbcl::cache
