#include "tools/judge/number.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace plumbcl::judge {

uint64_t NumberType::bits(Rank rank) const {
  const auto word = static_cast<uint64_t>(rank);
  if (kind == Kind::Unsigned) return size == 8 ? word ^ signBit() : word;
  if (rank >= 0) return word;
  return signBit() | (kind == Kind::Real ? ~word : word & (signBit() - 1));
}

long double NumberType::value(Rank rank) const {
  if (kind == Kind::Signed) return rank;
  if (kind == Kind::Unsigned) return bits(rank);
  if (size == 2) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits(rank))));
  return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits(rank))) : std::bit_cast<double>(bits(rank));
}

bool NumberType::isNan(Rank rank) const {
  const Rank infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
  return isReal() && (rank < 0 ? ~rank : rank) > infinity;
}

uint64_t NumberType::distance(Rank a, Rank b) const {
  const auto [low, high] = std::minmax(a, b);
  const bool passes_zero = isReal() && low < 0 && high >= 0;
  return static_cast<uint64_t>(high) - static_cast<uint64_t>(low) - (passes_zero ? 1 : 0);
}

std::string NumberType::text(Rank rank) const {
  if (!isReal()) return kind == Kind::Signed ? std::to_string(rank) : std::to_string(bits(rank));
  if (isNan(rank)) return fmt::format("nan({:#x})", bits(rank));
  if (size == 2) return fmt::format("{:.5g}", static_cast<float>(value(rank)));
  return size == 4 ? fmt::format("{}", static_cast<float>(value(rank)))
                   : fmt::format("{}", static_cast<double>(value(rank)));
}

}  // namespace plumbcl::judge
