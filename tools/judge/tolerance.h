// The user's own idea of rounding, which replaces the derived one for reals.
#pragma once

#include <cstdint>
#include <optional>

namespace plumbcl::judge {

struct Tolerance {
  std::optional<uint64_t> ulps;
  std::optional<double> relative;
  std::optional<double> absolute;

  bool isGiven() const { return ulps || relative || absolute; }
};

}  // namespace plumbcl::judge
