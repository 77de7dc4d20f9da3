// The scalars in a kernel's memory, of whatever type, as places in one order.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace plumbcl::judge {

// Ranks of one type compare as its values do, and neighbouring values have neighbouring ranks. NaNs lie outermost.
using Rank = int64_t;

struct NumberType {
  enum class Kind : uint8_t { Signed, Unsigned, Real };

  Kind kind = Kind::Unsigned;
  // 1, 2, 4 or 8 bytes.
  uint32_t size = 1;

  bool isReal() const { return kind == Kind::Real; }

  Rank read(const char* bytes) const {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, size);
    if (kind == Kind::Unsigned) return static_cast<Rank>(size == 8 ? bits ^ signBit() : bits);
    if ((bits & signBit()) == 0) return static_cast<Rank>(bits);
    return static_cast<Rank>(kind == Kind::Real ? ~(bits ^ signBit()) : bits | ~(signBit() - 1));
  }

  uint64_t signBit() const { return uint64_t{1} << (8 * size - 1); }
  uint64_t bits(Rank rank) const;
  // Exact for every type.
  long double value(Rank rank) const;
  bool isNan(Rank rank) const;
  // In ULPs for reals, with the two zeros as one.
  uint64_t distance(Rank a, Rank b) const;
  // With just enough digits to tell it from its neighbours.
  std::string text(Rank rank) const;
};

}  // namespace plumbcl::judge
