// OpenCL C's scalar and vector types.
#pragma once

#include <array>
#include <compare>
#include <string>

namespace plumbcl::differential {

enum class Scalar { Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double };
inline constexpr int kScalarCount = 10;

struct Type {
  Scalar scalar = Scalar::Int;
  int lanes = 1;

  Type element() const { return {scalar}; }
  bool isVector() const { return lanes > 1; }
  bool isFloat() const { return scalar >= Scalar::Float; }
  int elementBytes() const { return std::array{1, 1, 2, 2, 4, 4, 8, 8, 4, 8}[static_cast<int>(scalar)]; }
  int bytes() const { return elementBytes() * (lanes == 3 ? 4 : lanes); }

  std::string name() const {
    constexpr std::array kNames{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"};
    return kNames[static_cast<int>(scalar)] + (isVector() ? std::to_string(lanes) : "");
  }

  auto operator<=>(const Type&) const = default;
};

inline constexpr Type kInt{Scalar::Int};
inline constexpr Type kUInt{Scalar::UInt};
inline constexpr Type kUChar{Scalar::UChar};

}  // namespace plumbcl::differential
